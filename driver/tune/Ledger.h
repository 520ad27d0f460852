// What `tune` knows of each kernel of a program, and what it has done to it.
#pragma once

#include "checks/finding/UnitResult.h"
#include "checks/launch/Recording.h"

#include <llvm/Support/raw_ostream.h>

namespace warplint {

/// An edit that was faster on the kernel's recorded launches, with the same outputs.
struct Winner {
  Fix fix;
  double speedup = 1;
  /// The source file whose build has the edited text.
  std::string unit;
};

struct TunedKernel {
  /// With its scope, and without template arguments.
  std::string name;
  Place place;
  /// Of all its launches, in microseconds.
  double before = 0, after = 0;
  std::vector<Candidate> candidates;
  /// The fastest first. If `isEdited`, the first is in the sources.
  std::vector<Winner> winners;
  bool isEdited = false;
  /// Why it is not.
  std::string reason;
};

struct Ledger {
  /// The longest first.
  std::vector<TunedKernel> kernels;
  /// The program's, in seconds.
  double wallBefore = 0, wallAfter = 0;
  /// What timing the edits took of the GPU.
  double timingSeconds = 0;
  std::string gpu;
};

/// The microseconds of each kernel, by `TunedKernel::name`.
std::map<std::string, double> timesOf(llvm::ArrayRef<RecordedLaunch> launches);

void writeLedger(const Ledger &ledger, bool asJson, llvm::raw_ostream &out);

} // namespace warplint

// What `tune` knows of each kernel of a program, and what it has done to it.
#pragma once

#include "checks/finding/UnitResult.h"
#include "checks/launch/Recording.h"
#include "checks/launch/Symbols.h"

#include <llvm/Support/raw_ostream.h>

namespace warplint {

/// An edit that is to be tried in the program.
struct Winner {
  std::string action;
  Fix fix;
  /// The source file whose build has the edited text.
  std::string unit;
};

/// What the GPU made of a candidate.
struct Attempt {
  std::string action;
  double speedup = 0;
  /// Why it has no speedup.
  std::string failure;
};

struct TunedKernel {
  /// Whether it is one of its instances, as they are or after an edit.
  bool has(const KernelName &instance) const;
  /// In microseconds. Host code has no instances, and gets the time of all kernels and of the waits in their loops.
  double timeIn(llvm::ArrayRef<RecordedLaunch> launches) const;

  /// With its scope, and without template arguments. An overload or a specialisation is another kernel of that name.
  std::string name;
  std::vector<KernelName> instances;
  Place place;
  /// Of all its launches, in microseconds.
  double before = 0, after = 0;
  std::vector<Candidate> candidates;
  std::vector<Attempt> attempts;
  /// The fastest first.
  std::vector<Winner> winners;
  /// What has been done to it, and else why nothing has.
  std::vector<std::string> edits;
  std::string reason;
  /// Whether another edit may gain more on top of those that were made.
  bool awaitsRound = false;
};

struct Ledger {
  /// Takes in a later round, which started from this one's edits.
  void add(const Ledger &later);

  /// The longest first.
  std::vector<TunedKernel> kernels;
  /// The warnings in host code, each named by its check.
  std::vector<TunedKernel> hostCode;
  /// The program's, in seconds.
  double wallBefore = 0, wallAfter = 0;
  /// What timing the edits took of the GPU.
  double timingSeconds = 0;
  std::string gpu;
};

void writeLedger(const Ledger &ledger, bool asJson, llvm::raw_ostream &out);

} // namespace warplint

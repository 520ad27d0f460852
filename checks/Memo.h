// What lets a run take a kernel's result from an earlier one.
#pragma once

#include "checks/Slivers.h"
#include "checks/finding/UnitResult.h"

namespace warplint {

/// All that the analysis of one kernel adds to its unit's.
struct KernelRecord {
  KernelResult result;
  /// Those that were run, in order.
  std::vector<Launch> launches;
  std::vector<TimedLaunch> timed;
  uint64_t trials = 0;
  /// Whether a fix was looked for, or a launch weighed against its neighbours: both read the rest of the unit.
  bool readsWholeUnit = false;
};

class Memo {
public:
  virtual ~Memo() = default;

  /// `instances` names those that could be run. `launchesBut` gives their launches, but for the last few instances'.
  virtual std::optional<KernelRecord> recall(const clang::FunctionDecl &pattern, llvm::StringRef instances,
                                             llvm::function_ref<std::vector<Launch>(unsigned left)> launchesBut) = 0;
  /// `explored` are the instances that were run.
  virtual void keep(const clang::FunctionDecl &pattern, llvm::StringRef instances, KernelRecord record,
                    llvm::ArrayRef<const clang::FunctionDecl *> explored) = 0;
};

} // namespace warplint

// Runs one kernel as it is written under its instances and launches, and gathers its result.
#pragma once

#include "checks/analysis/Candidates.h"
#include "checks/analysis/Coverage.h"
#include "checks/analysis/Dispatch.h"
#include "checks/analysis/OpenSizes.h"
#include "checks/analysis/UnitContext.h"

namespace warplint {

/// A function, or a template with the instances that the unit names.
struct WrittenKernel {
  const clang::FunctionDecl *pattern;
  std::vector<const clang::FunctionDecl *> instances;
};

class KernelAnalyser {
public:
  KernelAnalyser(const WrittenKernel &kernel, UnitContext &context);

  /// Judges it under the launches in the source, or else under an assumed one.
  void runFromSource();
  /// Runs an instance under those of the launches that the model can tell apart, unless the kernel has had its share of
  /// steps.
  void runInstance(const clang::FunctionDecl &instance, llvm::function_ref<std::vector<const Launch *>()> launches);
  /// Several instances are guesses, and a finding must hold for all. With no launch, one is assumed.
  void explore(llvm::ArrayRef<const clang::FunctionDecl *> instances, std::vector<const Launch *> launches);
  bool hasPlans() const { return candidates.arePlanned(); }
  KernelResult finish();

  const WrittenKernel &written;
  UnitContext &context;
  KernelResult result;

private:
  std::vector<const Launch *> distinctAmong(llvm::ArrayRef<const Launch *> launches);
  void judge(const KernelView &view, SizeLadder &ladder);
  void noteGap(const clang::FunctionDecl &kernel, const Gap &gap);

  const AnalysisOptions &options;
  Search search{context.trialsLeft};
  Candidates candidates;
  uint64_t steps = 0;
  Reached reached;
  Dispatch dispatch{context.index};
  /// For a launch that was run, those that it stands for.
  std::map<Place, std::set<Place>> alikeLaunches;
  /// The warnings whose least sizes have been sought.
  std::set<std::pair<CheckId, Place>> bounded;
  bool hasUnreadLaunches = false;
};

} // namespace warplint

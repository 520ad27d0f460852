// The one trial that every edit must pass: parse again, run again, and compare.
//
// Guarantees: a plan that passes compiles, and passes `LaunchTrial` and `ResultTrial`.
#pragma once

#include "checks/transform/Draft.h"

namespace warplint {

struct Trial {
  /// `isWorthIt` sees the model's times first, and may save the rest. `isGridSmall` takes a grid whose size comes at
  /// run time to be the sampled one, provided that the edit costs little in a grid that fills the GPU.
  std::optional<Refusal> run(const Plan &plan, llvm::function_ref<bool(const Times &)> isWorthIt) const;

  const KernelView &view;
  const Surroundings &surroundings;
  const Observations &witness;
  bool isGridSmall = false;
  /// What came of the plans that were compared, by their edits.
  std::map<std::vector<Edit>, std::optional<Refusal>> &compared;
};

bool hasNewError(const ParseErrors &before, const ParseErrors &after);

/// A scenario of the view's launch, as the plan leaves it.
Scenario relaunched(Scenario scenario, const Plan &plan, const KernelView &view);

} // namespace warplint

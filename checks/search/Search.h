// The choice among a kernel's plans, by the model.
#pragma once

#include "checks/search/Trial.h"

namespace warplint {

/// For one kernel as it is written, under one launch after another.
class Search {
public:
  /// `trialsLeft` is shared by a unit's kernels.
  explicit Search(size_t &trialsLeft) : trialsLeft(trialsLeft) {}

  /// Gives the finding the fix that gains most, and that fix's gain; or else the reason why it has none. Returns the
  /// fix's plan, or null.
  const Plan *offerFix(const KernelView &view, const Surroundings &surroundings, Diagnosis &finding);

  struct Shortlist {
    /// The likeliest first.
    std::vector<Plan> plans;
    std::string whyEmpty;
  };
  /// The few plans that are worth timing on a GPU. Each has passed its trial.
  Shortlist shortlist(const KernelView &view, const Surroundings &surroundings, llvm::ArrayRef<Diagnosis> findings,
                      bool allowsUnsafe);

private:
  /// What came of a line's search, for the other launches and instances that reach it.
  struct Outcome {
    std::optional<Plan> plan;
    std::string refusal;
    size_t searches = 0;
  };

  size_t &trialsLeft;
  std::map<std::pair<CheckId, Place>, Outcome> outcomes;
  std::map<std::vector<Edit>, std::optional<Refusal>> compared;
};

/// Takes one of a unit's trials for the finding. If none is left, it gives false, and the finding says so.
bool spendTrial(size_t &trialsLeft, Finding &finding);

/// The plan's fix, with the names of the kernels that run any text which it edits.
Fix fixOf(const Plan &plan, const KernelView &view, const Surroundings &surroundings);

} // namespace warplint

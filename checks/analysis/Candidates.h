// For `tune`: a kernel's best few plans, each with an experiment for each of its recorded launches.
#pragma once

#include "checks/analysis/KernelChecks.h"

namespace warplint {

class Candidates {
public:
  /// The plans are made under the first launch, which should be the one that takes the most time.
  void addLaunch(const KernelView &view, UnitContext &context, Search &search, KernelResult &result);
  bool arePlanned() const { return plans.has_value(); }

private:
  std::optional<std::vector<Plan>> plans;
};

} // namespace warplint

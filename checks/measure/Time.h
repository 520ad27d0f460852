// The last stages of the time model: how a launch's warps overlap, and how the units' times combine.
//
// Guarantees: the time as written and with a cure come from one model, so a gain is never a constant.
// Assumes: the sampled block, scaled as `GridSample` says, stands for all.
#pragma once

#include "checks/measure/Profile.h"
#include "checks/target/Occupancy.h"

namespace warplint {

struct Estimate {
  Unit bound() const { return static_cast<Unit>(llvm::max_element(units.cycles) - units.cycles.begin()); }

  /// Adds work that follows this.
  void append(const Estimate &other);

  /// Without the launch's overhead.
  double microseconds = 0;
  /// What the busiest unit needs, even with no waiting and a warm L2.
  double leastMicroseconds = 0;
  /// The cycles that the whole launch needs of each unit.
  Demand units;
  /// The blocks that it is for, counted as the sampled one.
  double blocks = 0, dramBytes = 0;
  /// What the stages before have counted, for the whole launch.
  double instructions = 0, wavefronts = 0, l2Sectors = 0;
  Occupancy occupancy;
  int64_t registers = 0;
  /// Each site's part of the time.
  std::map<SiteId, double> shares;
};

Estimate estimateTime(Profile profile);

} // namespace warplint

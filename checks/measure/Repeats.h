// Accesses that go where the same thread has just been.
//
// Guarantees: what the compiler keeps in a register, and what another thread may have changed, is no repeat.
// Assumes: the first warp stands for the others.
#pragma once

#include "checks/trace/Trace.h"

#include <map>

namespace warplint {

struct Repeats {
  RegionId region = kNoRegion;
  /// For one thread: all executions, those that only a possible alias forces, and those of what it stored before.
  double executions = 0, forced = 0, ofOwnStores = 0;
  /// How many places in the region the thread keeps coming back to.
  double places = 0;
};

std::map<SiteId, Repeats> measureRepeats(const Trace &trace);

} // namespace warplint

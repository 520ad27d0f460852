// The third stage of the time model: which of L1, L2 and DRAM serves each access, and how long that takes.
//
// Guarantees: its traffic can be held to the profiler's wavefronts, L2 sectors and DRAM bytes.
// Assumes: the caches are cold. What blocks share stays in L2 if it fits.
#pragma once

#include "checks/measure/Placement.h"

namespace warplint {

/// Adds what the accesses and the threads' stacks ask of each unit to the profile's work, and sets their timings.
void priceMemory(Profile &profile, const Placement &placement);

} // namespace warplint

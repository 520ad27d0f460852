// The cure that gives each thread's loop to a whole warp.
#pragma once

#include "checks/core/Check.h"
#include "checks/measure/Iterations.h"

namespace warplint {

/// Whether the loop counts up evenly from a start of its own, and the kernel's threads have nothing to do with each
/// other.
bool canBeShared(const KernelView &view, const Observations &run, SiteId site, const LoopObservation &loop);

/// Unset if sharing the loop would scatter an access that is contiguous now.
std::optional<Cure> cureBySharing(const KernelView &view, const Observations &run, SiteId site,
                                  const LoopObservation &loop);

} // namespace warplint

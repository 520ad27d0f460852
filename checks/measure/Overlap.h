// Loops in which many blocks store the same elements.
//
// Guarantees: every store to global memory in such a loop is repeated, at addresses that no data and no assumed size
// decides. Assumes: the grid's first and last blocks reach the ends of what it stores.
#pragma once

#include "checks/measure/Profile.h"

namespace warplint {

struct Overlap {
  /// How many blocks store each element, for the store that has fewest.
  double copies = 0;
  SiteId store = kNoSite;
};

/// By the site of each outermost loop of the first warp. `blocks` is the size of the grid, whose sample is costly and
/// so only asked for where it is needed.
std::map<SiteId, Overlap> measureOverlaps(const Trace &trace, const Measures &measures,
                                          llvm::function_ref<const GridSample &()> sampleOf, double blocks,
                                          const Target &target);

} // namespace warplint

// Runs a recorded launch on its captured memory, and brings what that showed to a run that has no data.
//
// Guarantees: the work is bounded. A run is changed in the same way whether or not the capture is still at hand.
// Assumes: a few blocks stand for the grid, and do not read what other blocks of the launch store.
#pragma once

#include "checks/launch/Launch.h"
#include "checks/warp/explore/Observations.h"
#include "checks/warp/run/Run.h"

namespace warplint {

/// Unset where data decides nothing, or the capture cannot be read.
std::optional<DataCounts> countOnData(const KernelEntry &entry, const Launch &launch,
                                      llvm::ArrayRef<CapturedRegion> regions, const Target &target,
                                      const ParseErrors &errors);

/// Weighs the traces' events by how often their statements ran, measures them again, and gives the accesses and
/// branches what they had. The traces must have their executions.
void applyCounts(const DataCounts &counts, Observations &run, const Model &model);

} // namespace warplint

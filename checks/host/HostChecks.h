#pragma once

#include "checks/core/Check.h"

namespace warplint {

std::vector<Finding> checkHostStall(const HostView &view);
/// The part of `host-stall` that is OpenMP's.
std::vector<Finding> findMapsInLoops(const HostView &view);
std::vector<Finding> checkUnfusedLaunches(const HostView &view);

} // namespace warplint

#pragma once

#include "checks/core/Check.h"
#include "checks/program/Program.h"

namespace warplint {

std::vector<Finding> checkHostStall(const HostView &view);
/// The part of `host-stall` that is OpenMP's.
std::vector<Finding> findMapsInLoops(const HostView &view, const Program &program);
std::vector<Finding> checkUnfusedLaunches(const HostView &view);
/// The part of `unfused-launches` that finds element-wise launches in a row.
std::vector<Finding> findChains(const HostView &view, const Program &program);

} // namespace warplint

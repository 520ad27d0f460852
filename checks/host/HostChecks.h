#pragma once

#include "checks/core/Check.h"
#include "checks/program/Program.h"

namespace warplint {

std::vector<HostDiagnosis> checkHostStall(const HostView &view);
/// The part of `host-stall` that is OpenMP's.
std::vector<HostDiagnosis> findMapsInLoops(const HostView &view, const Program &program);
std::vector<HostDiagnosis> checkUnfusedLaunches(const HostView &view);
/// The part of `unfused-launches` that finds element-wise launches in a row.
std::vector<HostDiagnosis> findChains(const HostView &view, const Program &program);

} // namespace warplint

// What the compiler makes of a nest of loops that it unrolls in full: it loads each address only once.
//
// Guarantees: the count is exact for the trips that were not run too, where the address is linear in the counters.
// Assumes: there are registers enough.
#pragma once

#include "checks/trace/Trace.h"

namespace warplint {

/// For the loads that repeat an address: the share of the trace's own that is left.
std::map<SiteId, double> measureMergedLoads(const Trace &trace);

} // namespace warplint

// How far a trace's accesses reach, with the trips that were not run.
//
// Guarantees: a span covers every address that was run.
// Assumes: a loop goes on as its last two iterations did.
#pragma once

#include "checks/trace/Trace.h"

#include <map>

namespace warplint {

struct Span {
  int64_t lowest = INT64_MAX, highest = INT64_MIN;

  void cover(Span other) { *this = {std::min(lowest, other.lowest), std::max(highest, other.highest)}; }
  double bytes() const { return highest < lowest ? 0 : static_cast<double>(highest) - static_cast<double>(lowest); }
};

/// For each of the trace's accesses. A loop that data ends is taken to make `openTrips` more trips.
std::vector<Span> spansOf(const Trace &trace, int64_t openTrips);

/// Adds those to global memory that are understood.
void coverSites(const Trace &trace, std::map<SiteId, Span> &sites);

} // namespace warplint

// Finds shared memory that one warp writes and another reads with no barrier between.
//
// Guarantees: a race names two threads and an address that are exact in the scenario, on paths that no data decides.
// Assumes: assembly, an atomic or a barrier in an arm that was not taken may order the warps, and so ends a stretch.
#pragma once

#include "checks/trace/Trace.h"

#include <map>

namespace warplint {

struct Race {
  struct Side {
    SiteId site;
    unsigned thread;
  };

  Side write, read;
  /// In the order of the program.
  bool isWriteLater = false;
  /// Whether the later access is in the next pass of a loop; and whether it is an atomic, or a store to an
  /// address that data picks.
  bool isInNextPass = false, isUpdate = false;
  /// The branch that leads past the barrier between them, if that is the way.
  SiteId bypass = kNoSite;
  RegionId region;
  int64_t address;
};

/// By the site of the later access. The traces are of one block.
std::map<SiteId, Race> measureRaces(llvm::ArrayRef<Trace> traces);

/// Whether a lane loads global memory that only other lanes of its warp have stored, as code for lanes in step does.
bool lanesPassValues(const Trace &trace);

} // namespace warplint

// Memory requests, as the compiler makes them of a trace's accesses.
//
// Guarantees: loads that nothing reads are dropped, and a thread's adjacent accesses are joined into one of up to 16
// bytes only where the alignment is known at compile time. Nothing merges across a barrier.
// Assumes: accesses to different regions do not overlap.
#pragma once

#include "checks/trace/Trace.h"

namespace warplint {

struct Request {
  Event::Kind kind;
  Space space = Space::Global;
  /// More than one once requests are merged.
  llvm::SmallVector<SiteId, 1> sites;
  /// Refers into the trace.
  Value address;
  LaneMask active = 0;
  unsigned width = 0;
  /// How many requests of the block this one stands for.
  double weight = 0;
  bool mergeable = false;
  /// Whether the active lanes are in doubt.
  bool uncertain = false;
  bool isFragment = false, isFloat = false;
};

std::vector<Request> requestsOf(const Trace &trace);

/// Merged requests keep the address of a part, which is rounded down by this.
inline int64_t alignedDown(int64_t address, unsigned width) { return address & ~int64_t{width - 1}; }

/// The earlier load of the same site that an access's address comes from, within a few links; else `kNoEvent`.
EventId previousLink(const Trace &trace, const Event &load);

} // namespace warplint

// Which of a trace's events surely happen as they were run.
//
// Guarantees: an event that is not doubtful has the lanes that the GPU would give it, or more if data lets some leave.
// Assumes: the scenario is a real one.
#pragma once

#include "checks/trace/Trace.h"

#include <llvm/ADT/BitVector.h>

namespace warplint {

/// The events in an arm that data, or something not understood, decides on.
llvm::BitVector doubtfulEventsOf(const Trace &trace);

/// Whether the address at a site is made from a floating-point coordinate, as in resampling.
bool isAddressedByCoordinate(const Trace &trace, SiteId site);

/// What is around a site where a block first reaches it.
struct Enclosure {
  Enclosure(llvm::ArrayRef<Trace> traces, SiteId site);

  /// Of the innermost loop's tests; constant where there is no loop.
  Provenance loop;
  /// Whether a loop gets there only where data passes a test, as a search does at its hits.
  bool isHit = false;
  /// The branches that it is in an arm of.
  llvm::SmallVector<SiteId> branches;
};

} // namespace warplint

// How a loop's iterations depend on each other, which says whether several threads could share them.
//
// Guarantees: a loop is called `Independent` or a `Reduction` only if its last iterations that were run show nothing
// else. Assumes: accesses through different pointers do not overlap.
#pragma once

#include "checks/trace/Trace.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace warplint {

/// From the loosest to the tightest.
enum class LoopDependence : uint8_t {
  Independent,
  /// A sum, a least or a greatest value that only what follows the loop uses.
  Reduction,
  /// The same, but each iteration uses it.
  Scan,
  Recurrence,
};

struct LoopObservation {
  LoopDependence dependence = LoopDependence::Independent;
  /// The mean of the most trips that a lane makes, and the block's threads that enter.
  double trips = 0, threads = 0;
  /// Of its tests.
  Provenance from;
  /// How often the block's warps enter it.
  double entries = 0;
  bool isCountable = true, hasSync = false;
  /// Whether it is in an arm that data may never lead to, as a fall-back is.
  bool isOnTheSide = false;
  /// Whether it stores to memory that it also loads from.
  bool loadsItsOutput = false;
  /// Of the events in it, nested loops included.
  llvm::DenseSet<SiteId> sites;
};

/// For the loops that made at least three iterations.
std::map<SiteId, LoopObservation> measureIterations(llvm::ArrayRef<Trace> traces);

} // namespace warplint

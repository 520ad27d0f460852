// How long a warp takes if nothing but its own chains of dependent events holds it up.
//
// Guarantees: a longer latency for any site never gives a shorter time.
// Assumes: the compiler starts an event as early as its inputs allow, but not across a branch, a barrier or a store
// that may alias. In a loop that it can unroll, the iterations overlap but for what one carries to the next.
#pragma once

#include "checks/measure/Work.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace warplint {

struct SiteTiming {
  /// Until an access's data arrives, and how long it keeps its warp from issuing.
  double latency = 0, busy = 0;
  /// For a lane that walks through a sector: the latency if an unrolled group of iterations waits once.
  double groupLatency = 0;
  bool isRemoved = false, isUnchained = false;
  Form form = Form::AsWritten;
  /// The share of an access's events that are instructions.
  double issuedShare = 1;
  /// For a loop: what its trips are multiplied by, and for how many iterations it loads at once if the compiler does
  /// not.
  double tripScale = 1, batch = 1;
};

struct Chains {
  /// The cycles between one barrier and the next.
  std::vector<double> stretches;
  /// The same cycles, by the site that is waited for.
  llvm::DenseMap<SiteId, double> waits;
};

/// `timings` is by site, and has room for all of the trace's.
Chains measureChains(const Trace &trace, llvm::ArrayRef<SiteTiming> timings, const Rates &rates);

/// The most registers that a thread's live values need at once.
int64_t estimateRegisters(const Trace &trace);

} // namespace warplint

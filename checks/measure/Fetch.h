// How much of what a warp runs is too long for the instruction caches.
//
// Assumes: every call is inlined, and a loop stays one unless the source has it unrolled.
#pragma once

#include "checks/target/Rates.h"
#include "checks/trace/Trace.h"

namespace warplint {

/// The share of its instructions that come from L2. `work` is what `measureWork` gave.
double measureFetchedShare(const Trace &trace, llvm::ArrayRef<double> work, const Rates &rates);

} // namespace warplint

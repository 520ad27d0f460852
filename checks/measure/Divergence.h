// How a warp's lanes part at branches and loops, and who is missing at barriers.
//
// Guarantees: each idle lane is charged to the one site that stopped it, until it resumes.
// Assumes: every `Stop` has its `Resume`.
#pragma once

#include "checks/measure/Measures.h"

namespace warplint {

/// Adds to the measures' branches and syncs. `work` is from `measureWork`.
void measureDivergence(const Trace &trace, llvm::ArrayRef<double> work, Measures &measures);

} // namespace warplint

// Runs a whole small launch on a machine: every block, every warp and every iteration.
//
// Guarantees: the work is bounded. A launch that is said to have run left on the machine all that it would store.
// Assumes: every warp of a block that has not ended reaches each of its barriers.
#pragma once

#include "checks/warp/run/Run.h"

namespace warplint {

/// For each loop the most trips that a thread made, for each store how often it was made, and 1 for any other
/// statement that was run.
using Coverage = llvm::DenseMap<const clang::Stmt *, int64_t>;

/// Unset unless all of it was run and understood, with no assertion failed and no array overrun.
std::optional<Coverage> runWhole(Model &model, const KernelEntry &entry, Scenario scenario, Machine &machine,
                                 uint64_t mostSteps);

/// Cuts the grid to a few blocks, and puts small odd numbers from `least` on in place of the sizes, in the same order.
Scenario shrink(Scenario scenario, int64_t least);

} // namespace warplint

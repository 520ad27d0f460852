// Runs a block's warps so that each sees what the others stored ahead of a barrier.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>

namespace warplint {

/// Warps take turns, each on a stack of its own, and only one runs at a time. While they do, `waitAtBarrier` hands
/// over.
void runInTurns(unsigned warps, std::function<void()> &waitAtBarrier, llvm::function_ref<void(unsigned)> run);

} // namespace warplint

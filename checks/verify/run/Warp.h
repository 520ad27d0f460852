// A warp's lanes, and what they do together: shuffles, votes and reductions.
#pragma once

#include "checks/verify/run/Machine.h"

namespace warplint::verify {

/// Runs the lanes until each has ended or waits at a barrier of its block.
void runWarp(Machine &machine, unsigned warp, llvm::MutableArrayRef<Thread> lanes);

} // namespace warplint::verify

// The steps that change what the host does. Each shows from the `Program` that it is legal, or throws a `Refusal`.
#pragma once

#include "checks/transform/HostDraft.h"

namespace warplint::steps {

using HostSteps = llvm::ArrayRef<const Program::Step *>;

// hoist: out of a loop.

/// These waits and allocations are made once, for all rounds. A release waits for the GPU, so `keepsWaits` leaves a
/// wait in its place.
void hoist(HostDraft &draft, const Program::Loop &loop, HostSteps stalls, bool keepsWaits);

// fuse: several launches into one.

/// Each thread does its part of one launch after another.
void fuse(HostDraft &draft, HostSteps launches);
/// The rounds of a loop become an axis of the grid.
void fuseRounds(HostDraft &draft, const Program::Loop &round, const Program::Step &step);

} // namespace warplint::steps

// Runs a kernel and its edited form whole, on a few blocks, and compares what they leave in memory.
//
// Each distinct launch is run at a few awkward sizes. Other data and other arguments are then tried until all of the
// kernel has been reached. A run counts only if the original is sound in it: understood, and free of races.
//
// Guarantees: without a proof of its own, an edit passes only if all that `CodeToReach` lists was run.
// Assumes: what depends on a size, such as how far apart two iterations are that meet, is left to `facts`.
#pragma once

#include "checks/fix/EditedKernels.h"
#include "checks/fix/Objection.h"

namespace warplint {

std::optional<Objection> tryResults(const KernelView &view, const Observations &witness, const Proposal &proposal,
                                    const Surroundings &surroundings, const EditedKernels &edited);

} // namespace warplint

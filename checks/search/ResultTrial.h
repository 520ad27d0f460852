// Compares a kernel with its edited form, as `warplint compare` does, under each launch that the analysis has read.
//
// The host's code is not run, so it may be anything. Each distinct launch is cut to a few blocks and awkward sizes.
//
// Guarantees: unless it is proved, an edit passes only if the runs reached all arms that matter.
// Assumes: what depends on a size, such as how far apart two iterations are that meet, is left to `facts`.
#pragma once

#include "checks/core/Check.h"
#include "checks/search/EditedKernels.h"
#include "checks/transform/Draft.h"

namespace warplint {

std::optional<Refusal> tryResults(const KernelView &view, const Observations &witness, const Plan &plan,
                                  const Surroundings &surroundings, const EditedKernels &edited);

} // namespace warplint

// The one trial that every edit must pass: parse again, run again, and compare.
//
// Guarantees: a proposal that passes compiles, and the model finds it faster. On each small launch that could be run,
// it left in memory what the original did, but for rounding if it is marked unsafe, and raced nowhere.
// Assumes: small, awkward sizes and one set of data take the paths that real ones do.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Gives the finding the fix and its gain if it passes, and otherwise the reason why not.
bool tryProposal(const KernelView &view, const Proposal &proposal, const Surroundings &surroundings, Finding &finding);

} // namespace warplint

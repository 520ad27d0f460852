// The one trial that every edit must pass: parse again, run again, and compare.
//
// Guarantees: a proposal that passes compiles, and the model finds it faster. It also passes `LaunchTrial` and
// `ResultTrial`.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Gives the finding the fix and its gain if it passes, and otherwise the reason why not.
bool tryProposal(const KernelView &view, const Proposal &proposal, const Surroundings &surroundings, Finding &finding);

} // namespace warplint

// The time that each version of an entry takes, by the model that weighs findings.
//
// The host's code is run at sizes that fill a GPU, which gives each launch as a recording would.
#pragma once

#include "checks/finding/Comparison.h"
#include "checks/target/Target.h"
#include "checks/verify/lower/Entries.h"
#include "checks/verify/run/Interface.h"

namespace warplint::verify {

/// Leaves the speedup unset if the host's code cannot be run, or the model has a gap in a kernel. `input` is a small
/// one.
void predictTimes(std::array<const Entry *, 2> entries, std::array<ParsedUnit *, 2> units, Interface &interface,
                  const Input &input, const Target &target, Comparison &comparison);

} // namespace warplint::verify

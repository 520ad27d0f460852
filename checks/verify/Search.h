// Whether two versions of an entry leave the same results: looks for an input on which they do not.
//
// Guarantees: the answer is a pass only if every run agreed, and the runs reached all arms that matter. The work is
// bounded, and the same in every run of warplint.
#pragma once

#include "checks/verify/Runs.h"

namespace warplint::verify {

/// Chooses the sizes, the data and, for a kernel, the launch. Gives a small input, on which the old version is
/// sound if it is on any.
Input search(Runs &runs);

/// For all runs of one comparison.
constexpr int64_t kMostSteps = 1'500'000'000;

} // namespace warplint::verify

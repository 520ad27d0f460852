// How small the host's code lets each size be.
//
// Assumes: a size is at least 1, and nothing overflows.
#pragma once

#include "checks/program/Terms.h"

namespace warplint {

/// A lower bound for each term, by its id, where all the conditions hold. It is 0 where none is known.
std::vector<double> leastValuesOf(const Terms &terms, llvm::ArrayRef<TermId> conditions);

} // namespace warplint

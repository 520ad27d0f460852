// Branches that make one choice together: nested tests, `else if` chains, and a helper's early returns.
#pragma once

#include "checks/control/ControlChecks.h"

namespace warplint {

/// Each starts with its outermost test, and has that helper's tests from every call of it.
std::vector<std::vector<BranchEvidence>> treesOf(const KernelView &view, llvm::ArrayRef<BranchEvidence> branches);

} // namespace warplint

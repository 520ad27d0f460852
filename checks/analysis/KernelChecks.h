// Runs every check on a kernel under one launch, and looks for each finding's fix.
#pragma once

#include "checks/analysis/UnitContext.h"

namespace warplint {

/// Graded, and with no fixes.
std::vector<Finding> findingsOf(const KernelView &view);

/// Adds the findings to `all`.
void runChecks(const KernelView &view, UnitContext &context, std::vector<Finding> &all);

} // namespace warplint

// Runs every check on a kernel under one launch, and looks for each finding's fix.
#pragma once

#include "checks/Analysis.h"

namespace warplint {

/// Adds the findings to `all`.
void runChecks(const KernelView &view, const Surroundings &surroundings, const AnalysisOptions &options,
               std::vector<Finding> &all, size_t &trialsLeft);

} // namespace warplint

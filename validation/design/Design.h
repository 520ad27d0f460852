// From a finding to the experiment that tests it.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Leaves the translation unit's files and flags to the caller.
Experiment designExperiment(const KernelView &view, const Finding &finding);

} // namespace warplint

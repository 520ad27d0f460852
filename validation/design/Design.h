// From a finding to the experiment that tests it.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Leaves the translation unit's files and flags to the caller.
/// `underFix` gives a launch as the finding's fix leaves it, and is called only if there is one.
Experiment designExperiment(const KernelView &view, const Diagnosis &finding,
                            llvm::function_ref<Scenario(const Scenario &)> underFix);

} // namespace warplint

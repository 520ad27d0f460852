// Twins that run the same kernel under another launch.
#pragma once

#include "validation/design/Inputs.h"

namespace warplint {

/// The twin's launch. Gives the experiment what lets the kernel see its own indices there and, where the launch is
/// all that changes, the words for that.
Scenario relaunch(const KernelView &view, const Diagnosis &finding, const Observations &run, Experiment &experiment);

/// Whether the finding's cure changes nothing but the launch.
bool needsOnlyALaunch(const Diagnosis &finding);

} // namespace warplint

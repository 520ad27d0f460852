// Twins that make a flagged site ideal without keeping the kernel's results. The device side is runner/WhatIf.cuh.
#pragma once

#include "validation/design/Inputs.h"

namespace warplint {

/// Sets the experiment's `change` and `edits`, or its `obstacle`. May enlarge the buffers.
void makeWhatIf(const KernelView &view, const Diagnosis &finding, CaseInputs &inputs, Experiment &experiment);

} // namespace warplint

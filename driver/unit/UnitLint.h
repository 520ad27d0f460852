#pragma once

#include "driver/cache/Inputs.h"
#include "driver/job/Job.h"

namespace warplint {

/// Parses and analyses one translation unit, in this process.
JobResult lintUnit(Job job, Inputs &inputs);

} // namespace warplint

#pragma once

#include "driver/job/Job.h"

namespace warplint {

/// Parses a job's unit and its earlier version, and compares their entries, in this process.
JobResult compareWithEarlier(const Job &job);

} // namespace warplint

// Jobs' results, kept while nothing that they were made from changes.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/job/Job.h"
#include "driver/project/Repository.h"

namespace warplint {

/// `repository` must still find each missing header where it did.
std::optional<JobResult> loadResult(const Job &job, Inputs &inputs, const Repository &repository);
/// Does nothing for a failure, or a job that does not use the cache.
void storeResult(const Job &job, const JobResult &result, Inputs &inputs);

} // namespace warplint

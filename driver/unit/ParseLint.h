// Analyses one parse of a unit, and lists what it left unread.
#pragma once

#include "checks/launch/Recording.h"
#include "driver/project/Config.h"
#include "driver/recovery/Retry.h"

namespace warplint {

struct ParseOutcome {
  JobResult result;
  std::optional<Retry> retry;
};

ParseOutcome lintParse(ParsedUnit &unit, const Job &job, const Config &config, const Recording &recording);

} // namespace warplint

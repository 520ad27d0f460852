// `warplint trace`: what the model saw, for a person.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// The first warp of each group's first scenario or, with `isWhole`, every warp that was run.
std::string listTraces(const KernelView &view, bool isWhole);

} // namespace warplint

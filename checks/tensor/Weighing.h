#pragma once

#include "checks/core/Check.h"
#include "checks/measure/LibraryTime.h"

namespace warplint {

/// Gives the finding the gain of a cure that takes the slowdown away, and what that saves of one call.
inline void weighSlowdown(Finding &finding, const LibraryProduct &product, double slowdown, const Target &target) {
  const double before = product.microseconds(target, slowdown), after = product.microseconds(target);
  finding.speedup = before / after;
  finding.estimatedSaving = before - after;
}

} // namespace warplint

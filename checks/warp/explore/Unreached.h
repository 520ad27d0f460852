// The loops of a kernel that a run made, and those that only its assumed sizes kept it from.
#pragma once

#include "checks/warp/explore/Observations.h"
#include "checks/warp/run/Sites.h"

#include <llvm/ADT/MapVector.h>

namespace warplint {

struct LoopsReached {
  void add(const Observations &run, const Sites &sites);

  llvm::DenseSet<const clang::Stmt *> made;
  /// Each with the sampled arguments that decided it, one bit each. None is in `made`.
  llvm::MapVector<const clang::Stmt *, uint64_t> missed;
};

} // namespace warplint

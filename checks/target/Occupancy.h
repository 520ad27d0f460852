// How many warps of a kernel one multiprocessor holds.
#pragma once

#include "checks/target/Target.h"

namespace warplint {

struct Occupancy {
  int64_t blocks, warps;
  /// `warps`, `blocks`, `shared memory` or `registers`.
  llvm::StringRef limiter;
};

/// `registers` is for each thread, and 0 where it is not known.
Occupancy occupancyOf(const Target &target, int64_t threads, int64_t sharedBytes, int64_t registers = 0);

} // namespace warplint

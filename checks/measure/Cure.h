// A change to a kernel, as a change to its profile. The time model itself knows no cures.
#pragma once

#include "checks/measure/Profile.h"

namespace warplint {

struct Cure {
  using Sites = llvm::SmallDenseSet<SiteId, 4>;

  Profile appliedTo(Profile profile) const;

  /// Accesses that become contiguous, or free of conflicts.
  Sites ideal;
  /// Accesses and subscripts that registers take the place of.
  Sites removed;
  /// Loads whose addresses wait for nothing.
  Sites unchained;
  /// Branches and loops that leave no lane idle.
  Sites evened;
  /// Statements that compute in single precision.
  Sites narrowed;
  /// Divisions and powers that do without their general routine.
  Sites simplified;
  /// Code that is not run any more.
  Sites dropped;
  /// Loops that make this share of their trips, and at least one.
  Sites shortened;
  double tripShare = 0;
  /// Atomics that a block makes once, after summing its own.
  Sites combined;
  /// Loops whose trips this many threads share, in place of one. They are added to the grid, or are there and idle.
  Sites sharedLoops;
  double sharers = 1;
  bool usesIdleThreads = false;
  /// Loops that load for several iterations before they use any of it.
  Sites batched;
  /// The same work in this many times the blocks, each with that share of it. Below 1, a thread takes several items.
  double spread = 1;
  /// The share of the blocks that is started, once those with no work are left out.
  double started = 1;
  /// This many blocks become one, in whole warps. Below 1, a block is split.
  double packing = 1;
  /// Each access of these moves this many times its width.
  Sites widened;
  double widening = 1;
  std::optional<int64_t> registers;
  /// No cure, but an assumption: what the trips of loops that data ends are multiplied by.
  double openTrips = 1;
  /// Such a loop makes as many trips in a trace however many threads share it. This many share the outermost ones.
  double openSharers = 1;
};

} // namespace warplint

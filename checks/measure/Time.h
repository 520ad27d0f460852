// The time of a launch, as it is written and with a cure applied.
//
// Guarantees: both come from one model, so a gain is never a constant. The time is from cold caches.
// Assumes: the sampled block, scaled as `GridSample` says, stands for all. What blocks share stays in L2 if it fits.
#pragma once

#include "checks/measure/Latency.h"
#include "checks/measure/Spans.h"
#include "checks/target/Occupancy.h"

namespace warplint {

/// What a few warps of other blocks show of the whole grid.
struct GridSample {
  /// The work of the mean block and of the slowest, over the sampled block's.
  double mean = 1, slowest = 1;
  /// How far each site reaches.
  std::map<SiteId, Span> spans;
};

struct LaunchShape {
  Dim3 grid{1, 1, 1};
  int64_t threads = 1, sharedBytes = 0;
  /// For each thread; 0 to estimate them.
  int64_t registers = 0;
  /// The grid's size comes at run time, and is taken to keep the GPU busy.
  bool isOpen = false;
  /// So does the block's, and with it how many blocks there are to start.
  bool isBlockOpen = false;
};

/// A change to a kernel, as the model sees it.
struct Cure {
  using Sites = llvm::SmallDenseSet<SiteId, 4>;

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
  /// This many blocks become one, in whole warps.
  double packing = 1;
  /// Each access of these moves this many times its width.
  Sites widened;
  double widening = 1;
  std::optional<int64_t> sharedBytes, registers;
  /// No cure, but an assumption: what the trips of loops that data ends are multiplied by.
  double openTrips = 1;
  /// Such a loop makes as many trips in a trace however many threads share it. This many share the outermost ones.
  double openSharers = 1;
};

struct Estimate {
  Unit bound() const { return static_cast<Unit>(llvm::max_element(units.cycles) - units.cycles.begin()); }

  /// Adds work that follows this.
  void append(const Estimate &other);

  /// Without the launch's overhead.
  double microseconds = 0;
  /// What the busiest unit needs, even with no waiting and a warm L2.
  double leastMicroseconds = 0;
  /// The cycles that the whole launch needs of each unit.
  Demand units;
  /// The blocks that it is for, counted as the sampled one.
  double blocks = 0, dramBytes = 0;
  Occupancy occupancy;
  int64_t registers = 0;
  /// Each site's part of the time.
  std::map<SiteId, double> shares;
};

Estimate estimateTime(llvm::ArrayRef<Trace> traces, const Measures &measures, const GridSample &sample,
                      const LaunchShape &shape, const Target &target, const Cure &cure = {});

/// A thread's own array of this size gets a stack frame if a loop indexes it at run time; below it the compiler uses
/// selects. One of the second size, which is about all that registers hold, gets a frame in any case. By nvcc 13.0's
/// output.
constexpr int64_t kSpilledInALoop = 64, kAlwaysSpilled = 256;

} // namespace warplint

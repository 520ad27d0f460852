// What the checks of host code know of one launch.
#pragma once

#include "checks/launch/Launch.h"

#include <set>

namespace warplint {

struct KernelView;

struct Workload {
  static Workload of(const KernelView &view);

  /// What the kernel does with a pointer that it is given.
  struct Buffer {
    bool isRead = false, isWritten = false;
    /// Where the first warp goes, in bytes from the start.
    std::set<int64_t> offsets, writtenOffsets;
    /// The parameters of assumed value that its stores move with.
    std::set<unsigned> movers;
  };

  /// Without its overhead: as it is launched, and as a part of a launch that fills the GPU.
  double microseconds = 0, busyMicroseconds = 0;
  double dramBytes = 0;
  /// About how often the program makes it.
  double repeats = 1;
  /// Whether the size is the program's own, and not an assumed one.
  bool isSized = false;
  /// Each thread moves a few elements of its own, and has nothing to do with other threads.
  bool isElementWise = false;
  Dim3 grid{}, block{};
  std::optional<Tally> recorded;
  /// By the parameter's index.
  std::map<unsigned, Buffer> buffers;
};

} // namespace warplint

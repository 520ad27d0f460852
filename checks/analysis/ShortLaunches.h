// More blocks, or more threads, are not worth it for a short launch that only finishes what far longer ones began.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

struct TimedLaunch {
  Place place;
  std::string caller;
  double microseconds = 0;
  int64_t blocks = 0;
  bool isSized = false;
  /// The host's names of the buffers that it reads, and of those in which a block writes one place.
  std::set<std::string> reads, writes;
};

/// Unset unless the launch is in the source.
std::optional<TimedLaunch> timedLaunchOf(const KernelView &view, const UnitIndex &index);

/// Makes a note of a finding that asks for more parallelism in such a launch.
void spareShortLaunch(Finding &finding, llvm::ArrayRef<TimedLaunch> launches);

} // namespace warplint

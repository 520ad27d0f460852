// More blocks, or more threads, are not worth it for a short launch that only finishes what far longer ones began.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

class Slivers {
public:
  void note(const KernelView &view);
  /// Makes a note of a finding that asks for more parallelism in such a launch.
  void spare(Finding &finding) const;

private:
  struct TimedLaunch {
    Place place;
    std::string caller;

    double microseconds;
    int64_t blocks;
    bool isSized;
  };

  std::vector<TimedLaunch> launches;
};

} // namespace warplint

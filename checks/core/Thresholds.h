#pragma once

namespace warplint {

struct Thresholds {
  /// The least estimated speed-up of a warning.
  double speedup = 1.2;
  /// The least ratio of sectors or wavefronts to their ideal that is reported at all.
  double ratio = 1.8;
};

/// In microseconds: a launch that ends sooner than this gains too little from more threads or blocks to be worth them.
constexpr double kShortLaunch = 10;
/// A gain below this is not worth even a note, where no counter shows a waste.
constexpr double kLeastNotedSpeedup = 1.05;

} // namespace warplint

// Makes inputs of other sizes, and runs them.
#pragma once

#include "checks/verify/Scales.h"
#include "checks/verify/Variations.h"

namespace warplint::verify {

/// What the old version may take in a run: as a rule, to reach an arm, where nothing smaller can be run, and in a
/// sample.
constexpr int64_t kUsualSteps = 2'000'000, kLongSteps = 30'000'000, kLongestSteps = 250'000'000,
                  kSampleSteps = 6'000'000;
/// How much may have been spent for an input of each rank still to be tried.
constexpr int64_t kSpentForNeeded = 900'000'000, kSpentForUseful = 200'000'000, kSpentForExtra = 25'000'000;

/// Gives a kernel that nothing launches a thread for each of the largest size's items, in the input's blocks.
void fitLaunch(Input &input, const Interface &interface, bool fillsGpu = false);
/// The blocks to try for such a kernel, the likeliest first.
std::vector<std::array<int64_t, 3>> blocksFor(const Interface &interface);
/// A few blocks of each launch, with nothing scaled down.
Input sampleOf(Input input);

struct Sizing {
  explicit Sizing(Runs &runs);

  bool mayAfford(int64_t spent) const { return runs.referee.spent < spent && !runs.isOver(); }
  /// All sizes: from `first` on, and `apart` from each other.
  Input sized(Input input, int64_t first, int64_t apart) const;
  /// Unset if the slot cannot hold the number.
  std::optional<Input> with(Input input, size_t slot, double number) const;

  /// These run with the code's thresholds among the data, and take up to `most` steps.
  Runs::Summary attemptMarked(const Input &input, int64_t most);
  Runs::Summary attemptWith(const Input &center, size_t slot, double number, int64_t most);
  /// An index may pass a constant in idle threads alone, which reaches an arm and shows nothing. This goes well past
  /// it.
  void overshoot(const Input &center, size_t slot, double size);
  /// Goes up the scales from `base`'s until `isDone`. Returns whether it got to the full size.
  bool climb(Input input, int64_t most, llvm::function_ref<bool()> isDone);

  Runs &runs;
  /// The slots that are integers.
  std::vector<size_t> slots;
  /// The smallest input on which the old version is sound, and the one that most others are made from.
  Input small, base;
  /// For a run of about that size.
  int64_t steps = kUsualSteps;
  std::vector<Scale> scales{{}};
  /// Of `base`, among the scales.
  size_t level = 0;
};

} // namespace warplint::verify

#include "checks/verify/Search.h"

#include "checks/verify/Pursuit.h"
#include "checks/verify/Start.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;
using Slot = Interface::Slot;

/// The inputs that every comparison gets, as far as its budget goes. Those that tell most come first.
class Search {
public:
  explicit Search(Runs &runs) : runs(runs), interface(runs.interface), sizing(runs) {}

  Input run() {
    if (!findStart(sizing))
      return sizing.small;
    tryData(essentialData(base, runs), kSpentForNeeded);
    tryData(otherChoices(base, runs), kSpentForNeeded);
    tryData(otherData(base, runs), 2 * kSpentForExtra);
    for (const size_t slot : sizing.slots)
      if (sizing.mayAfford(kSpentForNeeded))
        sizing.attemptWith(sizing.small, slot, 2, sizing.steps);
    tryData(otherReals(base, runs), kSpentForUseful);
    for (const int64_t size : {1, 2, 32, 64, 256, 1024})
      if (sizing.slots.empty() || !sizing.mayAfford(kSpentForUseful) ||
          runs.attempt(sizing.sized(base, size, 0), sizing.steps).kind == Kind::TooLong)
        break;
    for (const size_t slot : sizing.slots)
      varySize(slot);
    passThresholds();
    tryFullSize();
    pursueGoals(sizing);
    // Where no data decides a branch, the results are one formula, which any data tests.
    if (runs.coverage.doesDataDecide())
      tryData(otherData(base, runs), kSpentForNeeded / 2);
    pursueGoals(sizing);
    tryTiesInAllArms();
    tryConstantsAsSizes();
    tryMixtures();
    runs.testRounding(base, sizing.steps);
    return base;
  }

private:
  void tryData(const std::vector<Input> &inputs, int64_t spent) {
    for (const Input &input : inputs)
      if (sizing.mayAfford(spent))
        attemptData(runs, input, base, sizing.steps);
  }

  void varySize(size_t slot) {
    const Input &small = sizing.small;
    for (const double size : {1, 33, 64, 257, 1031})
      if (!sizing.mayAfford(kSpentForUseful) ||
          sizing.attemptWith(small, slot, size, sizing.steps).kind == Kind::TooLong)
        break;
    // What does as much work at 0 and below is no size, but a start or a value.
    const int64_t accesses = runs.attempt(small, sizing.steps).accesses;
    for (const double number : {0, -3})
      if (const std::optional<Input> input = sizing.with(small, slot, number);
          input && sizing.mayAfford(kSpentForUseful))
        runs.attempt(*input, sizing.steps,
                     [&](const Outcome &outcome) { return outcome.accesses >= accesses && accesses > 0; });
    // Past 2^16 blocks; and for a lone size, past what a float counts exactly or an `int` holds.
    const bool isLong = bytesOf(interface.slots[slot].field->type) == 8;
    const double huge = sizing.slots.size() > 1 ? 300'007 : isLong ? 0x1p31 + 1031 : 0x1p25 + 1031;
    for (const double size : {huge, std::floor(huge / 1024) * 1024}) {
      const std::optional<Input> input = sizing.with(small, slot, size);
      const Runs::Summary sample =
          input ? runs.attempt(sampleOf(*input), kSampleSteps / 3) : Runs::Summary{Kind::TooLong};
      if (sample.reach < kLeastReach)
        runs.doubt("where `" + interface.slots[slot].name + "` is " + std::to_string(static_cast<int64_t>(size)) +
                   ", the last blocks of the two versions end far apart in a buffer");
      if (sample.kind != Kind::Invalid)
        break;
    }
  }

  void passThresholds() {
    constexpr double kLeast = 256, kMost = 1 << 21;
    double passed = kLeast;
    for (const Value threshold : runs.coverage.thresholds(/*ofData=*/false))
      if (threshold.real() > 1.5 * passed && threshold.real() < kMost) {
        passed = std::ceil(threshold.real());
        for (const size_t slot : sizing.slots)
          sizing.overshoot(sizing.small, slot, passed);
      }
  }

  void tryFullSize() {
    if (sizing.level == 0)
      return;
    const Runs::Summary sample = runs.attempt(sampleOf(base), kSampleSteps);
    const bool isTelling = sample.agrees() && !sample.isCutShort && sample.reach >= kFullReach;
    if (sizing.climb(base,
                     isTelling                    ? kUsualSteps
                     : sample.reach >= kFullReach ? kLongSteps
                                                  : kLongestSteps / 2,
                     [&] { return runs.isOver(); }))
      return;
    if (sample.reach < kFullReach)
      runs.doubt("at full size, the last blocks of the two versions end far apart in a buffer");
    if (sample.kind == Kind::Invalid)
      runs.doubt("the old version goes wrong at full size");
  }

  /// `base` may be too small for some arms, or for a loop to go round again.
  void tryTiesInAllArms() {
    const int64_t spent = runs.referee.spent + 2 * kSpentForExtra;
    std::vector<Input> tried;
    for (const Input &pioneer : std::vector(runs.pioneers))
      if (runs.coverage.doesDataDecide() && llvm::none_of(tried, [&](const Input &other) {
            return other.numbers == pioneer.numbers && other.scale == pioneer.scale;
          }))
        tryData(tiedData(tried.emplace_back(pioneer), runs), spent);
  }

  /// Those that indices are newly compared with, and those that only one version has.
  void tryConstantsAsSizes() {
    const auto tryAbout = [&](double number, int64_t spent) {
      for (const size_t slot : sizing.slots)
        for (const double size : {number - 1, number, number + 1, 2 * number + 1})
          if (size >= 1 && size == std::floor(size) && sizing.mayAfford(spent))
            sizing.attemptWith(sizing.small, slot, size, sizing.steps);
    };
    for (const Value threshold : runs.coverage.thresholds(/*ofData=*/false, /*onlyChanged=*/true))
      tryAbout(threshold.real(), 2 * kSpentForExtra);
    for (const auto [own, other] : {std::pair(kNew, kOld), std::pair(kOld, kNew)})
      for (const double number : llvm::make_first_range(interface.programs[own]->numbers))
        if (!interface.programs[other]->numbers.contains(number))
          tryAbout(number, kSpentForExtra);
  }

  /// Sizes, flags and data at random, for what only shows where several meet.
  void tryMixtures() {
    constexpr std::array<double, 16> kSizes{1, 2, 3, 4, 6, 8, 13, 16, 31, 32, 48, 65, 100, 128, 255, 513};
    for (uint64_t round = 1; round <= 24 && sizing.mayAfford(kSpentForExtra); ++round) {
      Input mixed = base;
      mixed.data.seed = round;
      for (const auto [index, slot] : llvm::enumerate(interface.slots))
        if (const uint64_t hash = mix(round, index); slot.kind == Slot::Kind::Size)
          mixed = sizing.with(mixed, index, kSizes[hash % kSizes.size()]).value_or(mixed);
        else if (slot.kind == Slot::Kind::Choice)
          mixed.numbers[index] = static_cast<double>(slot.field->choices[hash % slot.field->choices.size()]);
      const std::vector<Input> data = round % 2 == 0 ? otherData(mixed, runs) : essentialData(mixed, runs);
      attemptData(runs, data[round / 2 % data.size()], base, sizing.steps);
    }
  }

  Runs &runs;
  const Interface &interface;
  Sizing sizing;
  const Input &base = sizing.base;
};

} // namespace

Input search(Runs &runs) { return Search(runs).run(); }

} // namespace warplint::verify

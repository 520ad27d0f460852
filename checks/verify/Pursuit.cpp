#include "checks/verify/Pursuit.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;

class Pursuit {
public:
  Pursuit(Sizing &sizing, const Coverage::Goal &goal)
      : sizing(sizing), runs(sizing.runs), goal(goal), progress(runs.coverage.progressOf(goal)),
        most(runs.coverage.isOpen(goal) ? std::max(2 * sizing.steps, (sizing.level > 0 ? 3 : 1) * kLongSteps)
                                        : sizing.steps) {}

  void run() {
    if (!progress.best || isDone())
      return;
    const Input &best = *progress.best;
    const bool isFromData = progress.outcomes.isFromData, isElsewhere = best.numbers != sizing.base.numbers;
    if (isFromData)
      tryData(dataTowards(goal, runs));
    // A gap that no size has changed may yet depend on one that was not tried where this code runs.
    const bool isMoved = progress.sample || llvm::any_of(progress.gaps, [&](const auto &each) {
                           return each.second != progress.outcomes.gap;
                         });
    for (const size_t slot : sizing.slots)
      if (isMoved || isFromData || progress.gaps.size() <= sizing.slots.size() + 2)
        stepTowards(slot);
    for (const size_t slot : sizing.slots)
      if (isFromData || (progress.sample && progress.sample->numbers[slot] > 0x1p16))
        enlarge(isFromData ? best : *progress.sample, slot);
    if (isFromData || progress.sample || runs.coverage.isOpen(goal))
      sizing.climb(best, most, [&] { return isDone(); });
    if (isElsewhere && progress.gaps.size() <= 2)
      tryData(otherChoices(best, runs));
    if (isElsewhere && isFromData)
      tryData(otherData(best, runs));
  }

private:
  bool isDone() const {
    const Coverage &coverage = runs.coverage;
    return coverage.isSeen(goal) || !sizing.mayAfford(coverage.isOpen(goal)    ? kSpentForNeeded
                                                      : coverage.matters(goal) ? kSpentForUseful / 2
                                                                               : kSpentForExtra);
  }

  void tryData(const std::vector<Input> &inputs) {
    for (const Input &input : inputs)
      if (!isDone())
        attemptData(runs, input, *progress.best, sizing.steps);
  }

  /// Moves a size by the gap of the condition.
  void stepTowards(size_t slot) {
    const Input &best = *progress.best;
    const double own = best.numbers[slot], gap = std::ceil(progress.outcomes.gap);
    for (const double number : {own + 1, own + gap, own + gap + 1, 2 * own + 1, 4 * own + 1, own + gap + 67, own - gap,
                                own - gap - 1, std::floor(progress.outcomes.operands[1]), 1031.0}) {
      const std::optional<Input> input =
          std::isfinite(number) && !isDone() ? sizing.with(best, slot, number) : std::nullopt;
      if (!input)
        continue;
      // A size of 0 or less is an input only where the code looks for one.
      const auto counts = [&](const Outcome &outcome) { return number > 0 || goal.isSeenIn(outcome); };
      if (runs.attempt(*input, most, counts).kind == Kind::TooLong && runs.coverage.isOpen(goal))
        runs.attempt(sampleOf(*input), kSampleSteps, counts);
      if (number > own + 64 && runs.coverage.isSeen(goal))
        sizing.overshoot(best, slot, number);
    }
  }

  void enlarge(Input from, size_t slot) {
    const double odd = std::fmod(from.numbers[slot], 2) == 0 ? 0 : 37;
    from.extent = Input::Extent::Whole;
    from.scale = sizing.base.scale;
    for (int power = 12; power < 26 && !isDone(); power += 2)
      if (sizing.attemptWith(from, slot, std::ldexp(1.25, power) + odd, most).kind == Kind::TooLong)
        break;
  }

  Sizing &sizing;
  Runs &runs;
  const Coverage::Goal goal;
  /// As it was at the start.
  const Coverage::Progress progress;
  const int64_t most;
};

} // namespace

void pursueGoals(Sizing &sizing) {
  // An arm that is reached may hold conditions of its own.
  constexpr unsigned kRounds = 3;
  const Coverage &coverage = sizing.runs.coverage;
  for (unsigned round = 0; round < kRounds; ++round)
    for (const bool isOpen : {true, false})
      for (const Coverage::Goal &goal : coverage.goals())
        if (coverage.isOpen(goal) == isOpen)
          Pursuit(sizing, goal).run();
}

} // namespace warplint::verify

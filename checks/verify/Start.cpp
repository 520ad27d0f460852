#include "checks/verify/Start.h"

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;

/// The input that most others are made from is about this long.
constexpr int64_t kBaseSteps = 60'000;

class Start {
public:
  explicit Start(Sizing &sizing) : sizing(sizing), runs(sizing.runs) {}

  /// The old version may need its sizes to be multiples of something.
  bool findSmall() {
    constexpr std::array<std::pair<int64_t, int64_t>, 9> kSmall{
        {{3, 2}, {4, 0}, {2, 0}, {1, 0}, {32, 0}, {64, 0}, {128, 0}, {256, 0}, {1024, 0}}};
    std::optional<Input> tooLong;
    Input input = sizing.base;
    for (const std::array<int64_t, 3> &block : blocksFor(runs.interface))
      for (const auto [first, apart] : kSmall)
        for (const auto &kinds : kFirstData) {
          input.shapes[kOld].block = block;
          std::tie(input.data.reals, input.data.integers) = kinds;
          sizing.small = input = sizing.sized(input, first, apart);
          const Runs::Summary summary = runs.attempt(input, kUsualSteps);
          if (summary.kind == Kind::Agrees || summary.kind == Kind::Doubtful)
            return settle(input, summary.steps);
          if (summary.kind == Kind::Unmodelled || runs.isOver())
            return false;
          if (summary.kind == Kind::TooLong) {
            tooLong = !tooLong || first == 1 ? input : tooLong;
            break;
          }
        }
    return tooLong && startLarge(*tooLong);
  }

  void grow() {
    Input &base = sizing.base;
    for (const int64_t size : {11, 37, 131, 331, 1201, 4099}) {
      Input input = sizing.sized(base, size, 2);
      Runs::Summary summary = runs.attempt(input, sizing.steps);
      if (summary.kind == Kind::Invalid)
        summary = runs.attempt(input = sizing.sized(base, static_cast<int64_t>(std::bit_ceil<uint64_t>(size)), 0),
                               sizing.steps);
      if (summary.kind == Kind::TooLong)
        break;
      base = summary.agrees() ? input : base;
      if (summary.steps > kBaseSteps)
        break;
    }
  }

private:
  bool startLarge(Input input) {
    for (const auto &kinds : kFirstData)
      if (std::tie(input.data.reals, input.data.integers) = kinds;
          runs.attempt(sampleOf(input), kSampleSteps).kind != Kind::Invalid)
        break;
    // A size that the caller gives is better kept small than a constant scaled.
    return (!sizing.slots.empty() && runWhole(input, kLongSteps)) || scaleDown(input, kLeastSize) ||
           runWhole(input, kLongestSteps / 2) || (!last && scaleDown(input, kLeastHostSize)) || runSample(input);
  }

  bool runSample(Input input) {
    runs.takesSamplesForWhole = true;
    sizing.level = 0;
    input.data.seed = 1;
    const Runs::Summary summary = runs.attempt(sampleOf(input), kLongSteps);
    return summary.agrees() && runs.hasWholeRun() && settle(sampleOf(input), kLongSteps / 4);
  }

  bool settle(const Input &input, int64_t taken) {
    sizing.base = sizing.small = input;
    sizing.steps = std::max(kUsualSteps, 4 * taken);
    return true;
  }

  bool runWhole(Input input, int64_t steps) {
    input.scale.clear();
    sizing.level = 0;
    const Runs::Summary summary = runs.attempt(input, steps);
    return summary.agrees() && settle(input, summary.steps);
  }

  /// Goes up from the smallest scale. A difference that a larger one lacks came from the scaling.
  bool scaleDown(Input input, int64_t least) {
    const std::vector<Scale> &scales = sizing.scales = scalesOf(runs.referee, input, least);
    std::optional<int64_t> enough;
    for (size_t next = scales.size() - 1; scales.size() > 1 && !runs.isOver(); next -= std::min<size_t>(next, 2)) {
      input.scale = scales[next];
      Outcome outcome = runs.referee.judge(input, last ? kLongSteps / 3 : kLongestSteps / 2);
      if (outcome.kind == Kind::TooLong)
        break;
      // The smallest scale shows what the launches cost with next to no work.
      enough = enough.value_or(std::min(3 * outcome.steps / 2 + kBaseSteps, kUsualSteps));
      const bool isEnough =
          outcome.kind == Kind::Unmodelled || (outcome.kind != Kind::Differs && outcome.steps > *enough);
      if (outcome.kind != Kind::Invalid) {
        ignoresScale = last && outcome.mismatch && outcome.reason == last->second.reason;
        last.emplace(input, std::move(outcome));
        sizing.level = next;
      }
      if (isEnough || next == 0)
        break;
    }
    return last && !runs.isOver() && takeScaled(last->first, last->second);
  }

  bool takeScaled(const Input &input, Outcome &outcome) {
    if (outcome.kind == Kind::Differs && !ignoresScale && !input.scale.empty()) {
      if (runWhole(input, 2 * kLongSteps) || runs.isOver())
        return !runs.isOver();
      if (mayBreakRelation(runs.interface, input.scale)) {
        outcome.kind = Kind::Doubtful;
        outcome.reason += " once its sizes are scaled down, which a constant of one version may not have followed";
      }
    }
    return runs.add(input, outcome).agrees() && settle(input, outcome.steps);
  }

  Sizing &sizing;
  Runs &runs;
  /// The largest scaled run, and whether the one before it had just the same mismatch.
  std::optional<std::pair<Input, Outcome>> last;
  bool ignoresScale = false;
};

} // namespace

bool findStart(Sizing &sizing) {
  Start start(sizing);
  if (!start.findSmall())
    return false;
  if (!sizing.slots.empty())
    start.grow();
  return true;
}

} // namespace warplint::verify

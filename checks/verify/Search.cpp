#include "checks/verify/Search.h"

#include "checks/verify/Scales.h"
#include "checks/verify/Variations.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;
using Slot = Interface::Slot;

/// What the old version may take in a run: as a rule, to reach an arm, and where nothing smaller can be run.
constexpr int64_t kUsualSteps = 2'000'000, kLongSteps = 30'000'000, kLongestSteps = 250'000'000;
/// The input that most others are made from is about this long.
constexpr int64_t kBaseSteps = 60'000;
constexpr int64_t kSampleSteps = 6'000'000;
/// How much may have been spent for an input of each rank still to be tried.
constexpr int64_t kSpentForUseful = 200'000'000, kSpentForExtra = 25'000'000;

bool fits(double number, Scalar type) {
  const double limit = std::ldexp(1, static_cast<int>(8 * bytesOf(type)) - (isSigned(type) ? 1 : 0));
  return number < limit && number >= (isSigned(type) ? -limit : 0) && std::abs(number) < 0x1p52;
}

bool reads(const Interface &interface, Register index) {
  return llvm::any_of(interface.programs, [&](const Program *program) {
    return program->routines.size() > 1 && (program->routines[1].indices >> index & 1) != 0;
  });
}

std::vector<std::array<int64_t, 3>> blocksFor(const Interface &interface) {
  if (!interface.programs[kOld]->isKernel || interface.programs[kOld]->routines.size() < 2)
    return {{1, 1, 1}};
  if (reads(interface, kThreadIndex + 2))
    return {{8, 8, 4}, {8, 8, 8}, {4, 4, 4}};
  if (reads(interface, kThreadIndex + 1))
    return {{32, 32, 1}, {16, 16, 1}, {32, 8, 1}, {8, 8, 1}};
  const int64_t bound = interface.programs[kOld]->routines[1].mostThreads;
  return {
      {bound < 1024 ? bound : 256, 1, 1}, {128, 1, 1}, {512, 1, 1}, {1024, 1, 1}, {64, 1, 1}, {32, 1, 1}, {1, 1, 1}};
}

class Search {
public:
  explicit Search(Runs &runs) : runs(runs), interface(runs.interface) {
    for (const auto [index, slot] : llvm::enumerate(interface.slots)) {
      base.numbers.push_back(slot.kind == Slot::Kind::Real     ? 1.5 - static_cast<double>(index % 5) * 0.1875
                             : slot.kind == Slot::Kind::Choice ? static_cast<double>(slot.field->choices.back())
                                                               : 0);
      if (slot.kind == Slot::Kind::Size)
        sizes.push_back(index);
    }
  }

  Input run() {
    if (!findSmall())
      return small;
    grow();
    for (const Input &input : essentialData(base, runs))
      attemptData(runs, input, base, steps);
    varyScalars(base);
    for (const Input &input : otherData(base, runs))
      if (mayAfford(kSpentForUseful))
        attemptData(runs, input, base, steps);
    varySizes(small);
    passThresholds();
    tryFullSize();
    for (unsigned round = 0; round < 3; ++round)
      for (const Coverage::Goal &goal : runs.coverage.goals())
        pursue(goal);
    tryThresholds();
    tryMixtures();
    return base;
  }

private:
  bool mayAfford(int64_t spent) const { return runs.referee.spent < spent && !runs.isOver(); }

  /// Sizes from `first` on, `apart` from each other.
  Input sized(Input input, int64_t first, int64_t apart) const {
    for (const auto [position, slot] : llvm::enumerate(sizes))
      input.numbers[slot] = static_cast<double>(first + apart * static_cast<int64_t>(position % 6));
    input.data.bound = sizes.empty() ? 8 : std::min<int64_t>(first, 64);
    fitLaunch(input, interface);
    return input;
  }

  std::optional<Input> with(Input input, size_t slot, double number) const {
    input.numbers[slot] = number;
    input.data.bound = std::min<uint64_t>(input.data.bound, static_cast<uint64_t>(std::clamp(number, 1.0, 64.0)));
    fitLaunch(input, interface);
    return fits(number, interface.slots[slot].field->type) ? std::optional(std::move(input)) : std::nullopt;
  }

  /// The first small input on which the old version is sound. It may need its sizes to be multiples of something.
  bool findSmall() {
    constexpr std::array<std::pair<int64_t, int64_t>, 9> kSmall{
        {{3, 2}, {4, 0}, {2, 0}, {1, 0}, {32, 0}, {64, 0}, {128, 0}, {256, 0}, {1024, 0}}};
    std::optional<Input> tooLong;
    for (const std::array<int64_t, 3> &block : blocksFor(interface))
      for (const auto [first, apart] : kSmall)
        for (const Data::Integers integers : kFirstIntegers) {
          base.shapes[kOld].block = block;
          base.data.integers = integers;
          small = sized(base, first, apart);
          const Runs::Summary summary = runs.attempt(small, steps);
          if (summary.kind == Kind::Agrees || summary.kind == Kind::Doubtful)
            return settle(small, summary.steps);
          if (summary.kind == Kind::Unmodelled || runs.isOver())
            return false;
          if (summary.kind == Kind::TooLong) {
            tooLong = !tooLong || first == 1 ? small : tooLong;
            break;
          }
        }
    return tooLong && (scaleDown(*tooLong) || runLong(*tooLong));
  }

  bool settle(const Input &input, int64_t taken) {
    base = small = input;
    steps = std::max(kUsualSteps, 4 * taken);
    return true;
  }

  bool runLong(const Input &input) {
    const Runs::Summary summary = runs.attempt(input, kLongestSteps);
    return summary.agrees() && settle(input, summary.steps);
  }

  static Input sampleOf(Input input) {
    input.extent = Input::Extent::Sample;
    input.isRepeated = false;
    input.scale.clear();
    return input;
  }

  /// Goes up from the smallest scale. A difference that a larger one lacks came from the scaling.
  bool scaleDown(Input input) {
    for (const Data::Integers integers : kFirstIntegers)
      if (input.data.integers = integers; runs.referee.judge(sampleOf(input), kSampleSteps / 4).kind != Kind::Invalid)
        break;
    scales = scalesOf(runs.referee, input);
    std::optional<std::pair<Input, Outcome>> last;
    std::optional<int64_t> enough;
    bool ignoresScale = false;
    for (size_t next = scales.size() - 1; scales.size() > 1 && !runs.isOver(); next -= std::min<size_t>(next, 2)) {
      input.scale = scales[next];
      Outcome outcome = runs.referee.judge(input, last ? kLongSteps / 3 : kLongSteps);
      if (outcome.kind == Kind::TooLong)
        break;
      if (outcome.kind == Kind::Differs && !last)
        runs.attempt(sampleOf(input), kSampleSteps);
      // The smallest scale shows what the launches cost with next to no work.
      enough = enough.value_or(3 * outcome.steps / 2 + kBaseSteps);
      ignoresScale = last && outcome.mismatch && outcome.reason == last->second.reason;
      const bool isEnough = outcome.kind == Kind::Unmodelled ||
                            (outcome.kind != Kind::Differs && outcome.steps > std::min(*enough, kUsualSteps));
      if (outcome.kind != Kind::Invalid) {
        last.emplace(input, std::move(outcome));
        level = next;
      }
      if (isEnough || next == 0)
        break;
    }
    if (!last || runs.isOver())
      return false;
    if (last->second.kind == Kind::Differs && !ignoresScale && mayBreakRelation(interface, last->first.scale)) {
      input.scale.clear();
      if (runLong(input))
        return level = 0, true;
      last->second.kind = Kind::Doubtful;
      last->second.reason += " once its sizes are scaled down, which a constant of one version may not have followed";
    }
    return runs.add(last->first, last->second).agrees() && settle(last->first, last->second.steps);
  }

  void grow() {
    for (const int64_t size : {11, 37, 131, 331, 1201, 4099}) {
      Input input = sized(base, size, 2);
      Runs::Summary summary = sizes.empty() ? Runs::Summary{Kind::TooLong} : runs.attempt(input, steps);
      if (summary.kind == Kind::Invalid)
        summary = runs.attempt(input = sized(base, static_cast<int64_t>(std::bit_ceil<uint64_t>(size)), 0), steps);
      if (summary.kind == Kind::TooLong)
        break;
      base = summary.agrees() ? input : base;
      if (summary.steps > kBaseSteps)
        break;
    }
    for (const int64_t size : {1, 2, 32, 64, 256, 1024})
      if (sizes.empty() || runs.attempt(sized(base, size, 0), steps).kind == Kind::TooLong)
        break;
  }

  void varyScalars(const Input &center) {
    for (const Input &input : otherScalars(center, runs))
      runs.attempt(input, steps);
  }

  Runs::Summary attemptMarked(const Input &input, int64_t most) {
    return attemptData(runs, withMarks(input, runs), input, most);
  }

  Runs::Summary attemptWith(const Input &center, size_t slot, double number, int64_t most) {
    const std::optional<Input> input = with(center, slot, number);
    return input ? attemptMarked(*input, most) : Runs::Summary{Kind::TooLong};
  }

  /// Each size in turn, while the others stay.
  void varySizes(const Input &center) {
    const int64_t accesses = runs.attempt(center, steps).accesses;
    for (const size_t slot : sizes) {
      for (const double size : {1, 2, 33, 64, 257, 1031})
        if (mayAfford(kSpentForUseful))
          attemptWith(center, slot, size, steps);
      // What does as much work at 0 and below is no size, but a start or a value.
      for (const double number : {0, -3})
        if (const std::optional<Input> input = with(center, slot, number); input && mayAfford(kSpentForUseful))
          runs.attempt(*input, steps,
                       [&](const Outcome &outcome) { return outcome.accesses >= accesses && accesses > 0; });
      // Past 2^16 blocks, and for a lone size past the range of the next narrower type.
      const bool isLong = bytesOf(interface.slots[slot].field->type) == 8;
      const double huge = sizes.size() > 1 ? 300'007 : isLong ? 0x1p32 + 1031 : 0x1p25 + 1031;
      for (const double size : {huge, std::floor(huge / 1024) * 1024})
        if (const std::optional<Input> input = with(center, slot, size);
            !input || runs.attempt(sampleOf(*input), kSampleSteps / 3).kind != Kind::Invalid)
          break;
    }
  }

  /// An index may pass a constant in idle threads alone, which reaches the arm and shows nothing. So a size goes well
  /// past it.
  void overshoot(const Input &center, size_t slot, double size) {
    if (mayAfford(2 * kSpentForUseful) &&
        attemptWith(center, slot, 2 * size + 37, std::max(steps, kLongSteps / 4)).kind == Kind::TooLong)
      attemptWith(center, slot, std::ceil(size * 1.0625) + 1061, std::max(steps, kLongSteps));
  }

  void passThresholds() {
    constexpr double kLeast = 256, kMost = 1 << 21;
    double passed = kLeast;
    for (const Value threshold : runs.coverage.thresholds(/*ofData=*/false))
      if (threshold.real() > 1.5 * passed && threshold.real() < kMost) {
        passed = std::ceil(threshold.real());
        for (const size_t slot : sizes)
          overshoot(small, slot, passed);
      }
  }

  /// Goes up the scales until `isDone`, or until the old version takes more than `most` steps.
  void climb(Input input, int64_t most, llvm::function_ref<bool()> isDone) {
    for (size_t next = level, stride = 2; next > 0 && !isDone();) {
      input.scale = scales[next -= std::min(next, stride)];
      const Runs::Summary summary = attemptMarked(input, most);
      hasRunFullSize |= next == 0 && summary.agrees();
      if (summary.kind == Kind::TooLong || summary.steps > most / 2)
        break;
      stride = summary.steps > most / 5 ? 1 : 2;
    }
  }

  void tryFullSize() {
    if (level == 0)
      return;
    const Runs::Summary sample = runs.attempt(sampleOf(base), kSampleSteps);
    const bool isTelling = sample.agrees() && !sample.isCutShort && sample.reachAlike;
    climb(base,
          isTelling           ? kUsualSteps
          : sample.reachAlike ? kLongSteps
                              : kLongestSteps / 2,
          [&] { return runs.isOver(); });
    if (!hasRunFullSize && !sample.reachAlike)
      runs.doubt("at full size, the last blocks of the two versions end far apart in a buffer");
    if (!hasRunFullSize && sample.kind == Kind::Invalid)
      runs.doubt("the old version goes wrong at full size");
  }

  void pursue(const Coverage::Goal &goal) {
    const Coverage &coverage = runs.coverage;
    const Coverage::Progress progress = coverage.progressOf(goal);
    const auto isDone = [&] {
      return coverage.isSeen(goal) || !mayAfford(coverage.isOpen(goal)    ? 2 * kSpentForUseful
                                                 : coverage.matters(goal) ? kSpentForUseful / 2
                                                                          : kSpentForExtra);
    };
    if (!progress.best || isDone())
      return;
    const int64_t most = std::max(steps, coverage.isOpen(goal) ? kLongSteps : kUsualSteps);
    const Input &best = *progress.best;
    for (const Input &input : progress.outcomes.isFromData ? dataTowards(goal, runs) : std::vector<Input>())
      if (!isDone())
        attemptData(runs, input, best, steps);
    // A gap that no size has changed may yet depend on one that was not tried where this code runs.
    const bool isMoved = progress.sample || llvm::any_of(progress.gaps, [&](const auto &each) {
                           return each.second != progress.outcomes.gap;
                         });
    for (const size_t slot : sizes)
      if (isMoved || progress.gaps.size() <= sizes.size() + 2 || progress.outcomes.isFromData)
        stepTowards(goal, best, slot, most, isDone);
    if (progress.sample || progress.outcomes.isFromData) {
      for (const size_t slot : sizes)
        if (progress.outcomes.isFromData || progress.sample->numbers[slot] > 0x1p16)
          enlarge(progress.outcomes.isFromData ? best : *progress.sample, slot, most, isDone);
      climb(best, most, isDone);
    }
    if (!isDone() && progress.gaps.size() <= 2 && best.numbers != base.numbers)
      varyScalars(best);
    for (const Input &input :
         progress.outcomes.isFromData &&best.numbers != base.numbers ? otherData(best, runs) : std::vector<Input>())
      if (!isDone())
        attemptData(runs, input, best, steps);
  }

  /// Moves a size by the gap of the goal's condition.
  void stepTowards(const Coverage::Goal &goal, const Input &best, size_t slot, int64_t most,
                   llvm::function_ref<bool()> isDone) {
    const Outcomes seen = runs.coverage.progressOf(goal).outcomes;
    const double own = best.numbers[slot], gap = std::ceil(seen.gap);
    for (const double number :
         {own + gap, own + gap + 1, own + gap + 67, own - gap, own - gap - 1, std::floor(seen.operands[1]), 1031.0}) {
      const std::optional<Input> input = std::isfinite(number) && !isDone() ? with(best, slot, number) : std::nullopt;
      // A size of 0 or less is an input only where the code looks for one.
      if (input &&
          runs.attempt(*input, most, [&](const Outcome &outcome) { return number > 0 || goal.isSeenIn(outcome); })
                  .kind == Kind::TooLong &&
          runs.coverage.isOpen(goal))
        runs.attempt(sampleOf(*input), kSampleSteps);
      if (input && number > own && runs.coverage.isSeen(goal))
        overshoot(best, slot, number);
    }
  }

  void enlarge(Input from, size_t slot, int64_t most, llvm::function_ref<bool()> isDone) {
    const double odd = std::fmod(from.numbers[slot], 2) == 0 ? 0 : 37;
    from.extent = Input::Extent::Whole;
    from.scale = base.scale;
    for (int power = 12; power < 26 && !isDone(); power += 2)
      if (attemptWith(from, slot, std::ldexp(1.25, power) + odd, most).kind == Kind::TooLong)
        break;
  }

  /// Sizes at the constants that indices are compared with, and at those that only one version has.
  void tryThresholds() {
    const auto tryAbout = [&](double number, int64_t spent) {
      for (const size_t slot : sizes)
        for (const double size : {number - 1, number, number + 1, 2 * number + 1})
          if (size >= 1 && size == std::floor(size) && mayAfford(spent))
            attemptWith(small, slot, size, steps);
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
    for (uint64_t round = 1; round <= 24 && mayAfford(kSpentForExtra); ++round) {
      Input mixed = base;
      mixed.data.seed = round;
      for (const auto [index, slot] : llvm::enumerate(interface.slots))
        if (const uint64_t hash = mix(round, index); slot.kind == Slot::Kind::Size)
          mixed = with(mixed, index, kSizes[hash % kSizes.size()]).value_or(mixed);
        else if (slot.kind == Slot::Kind::Choice)
          mixed.numbers[index] = static_cast<double>(slot.field->choices[hash % slot.field->choices.size()]);
      const std::vector<Input> data = round % 2 == 0 ? otherData(mixed, runs) : essentialData(mixed, runs);
      attemptData(runs, data[round / 2 % data.size()], base, steps);
    }
  }

  Runs &runs;
  const Interface &interface;
  /// The slots that are integers.
  std::vector<size_t> sizes;
  Input small, base;
  int64_t steps = kUsualSteps;
  std::vector<Scale> scales{{}};
  /// Of `base`, among the scales.
  size_t level = 0;
  bool hasRunFullSize = false;
};

} // namespace

void fitLaunch(Input &input, const Interface &interface, bool fillsGpu) {
  if (!interface.programs[kOld]->isKernel || interface.programs[kOld]->routines.size() < 2)
    return;
  int64_t largest = 1;
  for (const auto [slot, number] : llvm::zip(interface.slots, input.numbers))
    largest = std::max(largest, slot.kind == Slot::Kind::Size ? static_cast<int64_t>(number) : 0);
  Shape &shape = input.shapes[kOld];
  for (unsigned axis = 0; axis < 3; ++axis) {
    // A kernel that loops over the grid gets a small one, so that its loop goes round.
    const int64_t needed = shape.block[axis] == 1 && axis > 0 ? 2 : (largest - 1) / shape.block[axis] + 2;
    shape.grid[axis] = !reads(interface, kBlockIndex + axis) ? 1
                       : reads(interface, kGridSize + axis)  ? std::min<int64_t>(needed, fillsGpu ? 1024 : 3)
                                                             : needed;
  }
  shape.sharedBytes = std::max<int64_t>((48 << 10) - interface.programs[kOld]->routines[1].sharedBytes, 0) / 2;
  input.shapes[kNew] = shape;
}

Input search(Runs &runs) { return Search(runs).run(); }

} // namespace warplint::verify

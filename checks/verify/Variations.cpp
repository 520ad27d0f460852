#include "checks/verify/Variations.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

using Reals = Data::Reals;
using Integers = Data::Integers;
using Slot = Interface::Slot;

constexpr size_t kMostThresholds = 8;
constexpr double kLongestSegment = 1 << 14;

class Variations {
public:
  explicit Variations(const Input &base) : base(base) {}

  Input &add(Reals reals, Integers integers, std::vector<Value> numbers = {}) {
    Input &input = all.emplace_back(base);
    const uint64_t kind = static_cast<uint64_t>(reals) << 8 | static_cast<uint64_t>(integers);
    input.data = {reals, integers, mix(base.data.seed + all.size(), kind), std::move(numbers), base.data.bound};
    return input;
  }
  void addAbout(Value number) {
    add(Reals::Constant, Integers::Constant, {number});
    add(Reals::Around, Integers::Marked, {number});
  }
  void set(size_t slot, double number) {
    if (base.numbers[slot] != number)
      all.emplace_back(base).numbers[slot] = number;
  }

  const Input &base;
  std::vector<Input> all;
};

/// What data may have to equal: the constants that it is compared with, and the entry's scalars.
std::vector<Value> marksFor(const Input &base, const Runs &runs) {
  std::vector<Value> marks = runs.coverage.thresholds(/*ofData=*/true);
  for (const auto [slot, number] : llvm::zip(runs.interface.slots, base.numbers))
    if (slot.kind == Slot::Kind::Real || (slot.kind == Slot::Kind::Size && marks.size() < kMostThresholds))
      marks.push_back(Value::ofReal(number));
  marks.emplace_back();
  return marks;
}

} // namespace

std::vector<Input> essentialData(const Input &base, const Runs &runs) {
  Variations data(base);
  data.add(Reals::Fine, base.data.integers);
  data.add(Reals::Marked, Integers::Marked, marksFor(base, runs)).isReversed = true;
  data.add(Reals::Positive, Integers::Wide);
  if (runs.interface.hasOwnState)
    data.add(Reals::Plain, base.data.integers).isRepeated = true;
  return std::move(data.all);
}

std::vector<Input> otherData(const Input &base, const Runs &runs) {
  Variations data(base);
  data.add(Reals::Negative, Integers::Signed);
  data.add(Reals::Ties, Integers::Medium).isReversed = true;
  data.add(Reals::Large, Integers::Rising);
  data.add(Reals::Counts, Integers::Medium);
  data.add(Reals::Constant, Integers::Constant, {Value()});
  data.add(Reals::Tiny, Integers::Distinct);
  data.add(Reals::Rising, Integers::Steep);
  data.add(Reals::Falling, Integers::Varied);
  data.add(Reals::Marked, Integers::Marked, marksFor(base, runs));
  data.add(Reals::Varied, Integers::Varied);
  data.add(Reals::Fine, base.data.integers).isReversed = true;
  const std::vector<Value> thresholds = runs.coverage.thresholds(/*ofData=*/true);
  for (const Value threshold : llvm::ArrayRef(thresholds).take_front(kMostThresholds))
    if (threshold.real() != 0)
      data.addAbout(threshold);
  if (llvm::any_of(runs.interface.programs, [](const Program *program) { return program->testsForNan; }))
    for (const double odd : {NAN, INFINITY})
      data.add(Reals::Marked, base.data.integers, {Value::ofReal(odd)});
  return std::move(data.all);
}

std::vector<Input> tiedData(const Input &base, const Runs &runs) {
  Variations data(base);
  data.add(Reals::Ties, base.data.integers).data.bound = std::min<uint64_t>(base.data.bound, 3);
  data.add(Reals::Constant, Integers::Constant, {Value::ofReal(1)});
  data.add(Reals::Marked, Integers::Marked, marksFor(base, runs));
  return std::move(data.all);
}

std::vector<Input> otherChoices(const Input &base, const Runs &runs) {
  Variations scalars(base);
  for (const auto [index, slot] : llvm::enumerate(runs.interface.slots)) {
    if (slot.kind == Slot::Kind::Pointer)
      scalars.set(index, base.numbers[index] == Input::kNull ? 0 : Input::kNull);
    for (const int64_t choice : slot.field->choices)
      scalars.set(index, static_cast<double>(choice));
  }
  return std::move(scalars.all);
}

std::vector<Input> otherReals(const Input &base, const Runs &runs) {
  Variations scalars(base);
  for (const double number : {-0.625, 0.0, 1.0})
    for (const auto [index, slot] : llvm::enumerate(runs.interface.slots))
      if (slot.kind == Slot::Kind::Real)
        scalars.set(index, number);
  return std::move(scalars.all);
}

std::vector<Input> dataTowards(const Coverage::Goal &goal, const Runs &runs) {
  const Coverage::Progress &progress = runs.coverage.progressOf(goal);
  const Input base = *progress.best;
  const std::optional<Value> threshold = runs.coverage.siteOf(goal).threshold;
  Variations data(base);
  for (const double operand : progress.outcomes.operands) {
    if (std::isnan(operand) || (threshold && operand != threshold->real()))
      continue;
    const Value number = threshold.value_or(Value::ofReal(operand));
    data.add(Reals::Marked, Integers::Marked, {number});
    data.addAbout(number);
    // A length is often the difference of two offsets.
    if (!threshold && operand > 0 && operand < kLongestSegment)
      data.add(Reals::Plain, Integers::Steep).data.bound = static_cast<uint64_t>(2 * operand) + 1;
    for (const double other : {operand + 1, operand - 1, 4 * operand, operand / 4, -operand})
      data.add(Reals::Constant, Integers::Constant, {Value::ofReal(other)});
    for (const auto [index, slot] : llvm::enumerate(runs.interface.slots))
      if (slot.kind == Slot::Kind::Real && std::isfinite(operand))
        for (const double other : {operand, 2 * operand + 1, -2 * std::abs(operand) - 1})
          data.set(index, other);
  }
  return std::move(data.all);
}

Input withMarks(const Input &input, const Runs &runs) {
  if (runs.coverage.thresholds(/*ofData=*/true).empty() || input.data.reals != Reals::Plain)
    return input;
  return Variations(input).add(Reals::Marked,
                               input.data.integers == Integers::Small ? Integers::Marked : input.data.integers,
                               marksFor(input, runs));
}

Runs::Summary attemptData(Runs &runs, Input input, const Input &base, int64_t steps) {
  const Runs::Summary summary = runs.attempt(input, steps);
  const bool isLost = summary.kind == Outcome::Kind::Invalid || summary.kind == Outcome::Kind::TooLong;
  return isLost && std::exchange(input.data.integers, base.data.integers) != base.data.integers
             ? runs.attempt(input, steps)
             : summary;
}

} // namespace warplint::verify

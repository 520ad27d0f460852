#include "checks/verify/Sizing.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;
using Slot = Interface::Slot;

/// Small integers stay below every size, so that they may be indices.
constexpr double kMostBound = 64;

bool fits(double number, Scalar type) {
  const double limit = std::ldexp(1, static_cast<int>(8 * bytesOf(type)) - (isSigned(type) ? 1 : 0));
  return number < limit && number >= (isSigned(type) ? -limit : 0) && std::abs(number) < 0x1p52;
}

bool isBareKernel(const Program &program) { return program.isKernel && program.routines.size() > 1; }

bool reads(const Interface &interface, Register index) {
  return llvm::any_of(interface.programs, [&](const Program *program) {
    return isBareKernel(*program) && (program->routines[1].indices >> index & 1) != 0;
  });
}

} // namespace

void fitLaunch(Input &input, const Interface &interface, bool fillsGpu) {
  if (!isBareKernel(*interface.programs[kOld]))
    return;
  int64_t largest = 1;
  for (const auto [slot, number] : llvm::zip(interface.slots, input.numbers))
    largest = std::max(largest, slot.kind == Slot::Kind::Size ? static_cast<int64_t>(number) : 0);
  Shape &shape = input.shapes[kOld];
  for (unsigned axis = 0; axis < 3; ++axis) {
    const int64_t needed = shape.block[axis] == 1 && axis > 0 ? 2 : (largest - 1) / shape.block[axis] + 2;
    // A kernel that loops over the grid gets a small one, so that its loop goes round.
    shape.grid[axis] = !reads(interface, kBlockIndex + axis) ? 1
                       : reads(interface, kGridSize + axis)  ? std::min<int64_t>(needed, fillsGpu ? 1024 : 3)
                                                             : needed;
  }
  shape.sharedBytes = std::max<int64_t>((48 << 10) - interface.programs[kOld]->routines[1].sharedBytes, 0) / 2;
  input.shapes[kNew] = shape;
}

std::vector<std::array<int64_t, 3>> blocksFor(const Interface &interface) {
  if (!isBareKernel(*interface.programs[kOld]))
    return {{1, 1, 1}};
  if (reads(interface, kThreadIndex + 2))
    return {{8, 8, 4}, {8, 8, 8}, {4, 4, 4}};
  if (reads(interface, kThreadIndex + 1))
    return {{32, 32, 1}, {16, 16, 1}, {32, 8, 1}, {8, 8, 1}};
  const int64_t bound = interface.programs[kOld]->routines[1].mostThreads;
  return {
      {bound < 1024 ? bound : 256, 1, 1}, {128, 1, 1}, {512, 1, 1}, {1024, 1, 1}, {64, 1, 1}, {32, 1, 1}, {1, 1, 1}};
}

Input sampleOf(Input input) {
  input.extent = Input::Extent::Sample;
  input.isRepeated = false;
  input.scale.clear();
  return input;
}

Sizing::Sizing(Runs &runs) : runs(runs) {
  for (const auto [index, slot] : llvm::enumerate(runs.interface.slots)) {
    // No two floats are equal, and none is 0 or 1.
    base.numbers.push_back(slot.kind == Slot::Kind::Real     ? 1.5 - static_cast<double>(index % 7) * 0.1875
                           : slot.kind == Slot::Kind::Choice ? static_cast<double>(slot.field->choices.back())
                                                             : 0);
    if (slot.kind == Slot::Kind::Size)
      slots.push_back(index);
  }
}

Input Sizing::sized(Input input, int64_t first, int64_t apart) const {
  for (const auto [position, slot] : llvm::enumerate(slots))
    input.numbers[slot] = static_cast<double>(first + apart * static_cast<int64_t>(position % 6));
  input.data.bound = slots.empty() ? 8 : static_cast<uint64_t>(std::min(static_cast<double>(first), kMostBound));
  fitLaunch(input, runs.interface);
  return input;
}

std::optional<Input> Sizing::with(Input input, size_t slot, double number) const {
  if (!fits(number, runs.interface.slots[slot].field->type))
    return std::nullopt;
  input.numbers[slot] = number;
  input.data.bound = std::min(input.data.bound, static_cast<uint64_t>(std::clamp(number, 1.0, kMostBound)));
  fitLaunch(input, runs.interface);
  return input;
}

Runs::Summary Sizing::attemptMarked(const Input &input, int64_t most) {
  return attemptData(runs, withMarks(input, runs), input, most);
}

Runs::Summary Sizing::attemptWith(const Input &center, size_t slot, double number, int64_t most) {
  const std::optional<Input> input = with(center, slot, number);
  return input ? attemptMarked(*input, most) : Runs::Summary{Kind::TooLong};
}

void Sizing::overshoot(const Input &center, size_t slot, double size) {
  if (mayAfford(2 * kSpentForUseful) &&
      attemptWith(center, slot, 2 * size + 37, std::max(steps, kLongSteps / 4)).kind == Kind::TooLong)
    attemptWith(center, slot, std::ceil(size * 1.0625) + 1061, std::max(steps, kLongSteps));
}

bool Sizing::climb(Input input, int64_t most, llvm::function_ref<bool()> isDone) {
  for (size_t next = level, stride = 2; next > 0 && !isDone();) {
    input.scale = scales[next -= std::min(next, stride)];
    const Runs::Summary summary = attemptMarked(input, most);
    if (next == 0 || summary.kind == Kind::TooLong || summary.steps > most / 2)
      return next == 0 && summary.agrees();
    stride = summary.steps > most / 5 ? 1 : summary.steps > most / 40 ? 2 : 3;
  }
  return false;
}

} // namespace warplint::verify

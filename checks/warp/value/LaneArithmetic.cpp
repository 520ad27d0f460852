#include "checks/warp/value/LaneArithmetic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint {
namespace {

/// Loaded integers are non-negative and leave room to be scaled.
constexpr uint64_t kDataMask = (1U << 30) - 1;

int64_t hashAs(ScalarType type, uint64_t key) {
  const auto number = static_cast<int64_t>(scramble(key) & kDataMask);
  if (type.isFloat)
    return fromReal(static_cast<double>(number) / kDataMask);
  return type.bits >= 32 ? number : convert(number, kLong, type);
}

} // namespace

Value LaneArithmetic::intern(llvm::ArrayRef<int64_t> numbers, Provenance from) {
  return {numbers.front(), llvm::all_equal(numbers) ? nullptr : numbers.copy(arena).data(), from};
}

Value LaneArithmetic::apply(Op op, const Value &a, const Value &b, ScalarType type) {
  const Provenance from = Provenance::ofArithmetic(op, a, b, type.isFloat);
  if (type.isFloat && from.isLaneData() && !isComparison(op)) {
    // Arithmetic on hashes gives hashes, so one operand's will do.
    const Value &data = a.from.sharedBy() <= b.from.sharedBy() ? a : b;
    return {data.number, data.lanes, from};
  }
  // Real sizes do not overflow, so a product of assumed ones must not either.
  if (from.isSampled() && !type.isFloat && type.bits == 32 && !from.isLoaded() &&
      (op == Op::Mul || op == Op::Add || op == Op::Div || op == Op::Rem) && a.number >= 0 && b.number >= 0 &&
      (type.isSigned || (a.number >> 31 != 1 && b.number >> 31 != 1)))
    type = kLong;
  if (!a.lanes && !b.lanes)
    return {fold(op, a.number, b.number, type), nullptr, from};
  std::array<int64_t, kMaxLanes> spread, results;
  if (!a.lanes || !b.lanes)
    std::fill_n(spread.begin(), width, a.lanes ? b.number : a.number);
  foldEach(op, a.lanes ? a.lanes : spread.data(), b.lanes ? b.lanes : spread.data(), type,
           std::span(results.data(), width));
  return intern({results.data(), width}, from);
}

Value LaneArithmetic::convert(const Value &value, ScalarType from, ScalarType to) {
  const bool widens = !from.isFloat && !to.isFloat && to.bits == 64;
  const bool keepsLargeSize = !from.isFloat && !to.isFloat && to.bits == 32 && value.from.isSampled() &&
                              !value.from.isLoaded() && value.number > UINT32_MAX;
  if (from == to || widens || keepsLargeSize || (to.isFloat && value.from.isLaneData()))
    return value;
  Value result = value;
  if (from.isFloat && !to.isFloat) {
    // A size that goes through a float, as in `fminf(n - first, 64)`, is still that size.
    if (value.from.isOpen() && (value.mayVary() || !value.from.isExact())) {
      result = unknownFunctionOf(value, to);
      result.from.absorbGuesses();
      return result;
    }
    if (!value.isConstant())
      result.from.forgetBits();
  }
  if (!value.lanes) {
    result.number = warplint::convert(value.number, from, to);
    return result;
  }
  return generate(result.from, [&](unsigned lane) { return warplint::convert(value.lanes[lane], from, to); });
}

Value LaneArithmetic::blend(LaneMask mask, const Value &chosen, const Value &other) {
  if ((~mask & firstLanes(width)) == 0)
    return chosen;
  Value result = generate({}, [&](unsigned lane) { return hasLane(mask, lane) ? chosen.at(lane) : other.at(lane); });
  result.from = Provenance::ofBlend(chosen, other, result.lanes != nullptr);
  return result;
}

Value LaneArithmetic::unknownFunctionOf(llvm::ArrayRef<Value> inputs, ScalarType type) {
  const Provenance from = Provenance::ofUnknownFunction(inputs);
  if (!from.isLaneData())
    return {hashAs(type, inputs.size()), nullptr, from};
  const Value &data =
      *llvm::find_if(inputs, [&](const Value &input) { return input.from.sharedBy() == from.sharedBy(); });
  if (type.isFloat)
    return {data.number, data.lanes, from};
  return generate(from, [&](unsigned lane) { return hashAs(type, data.at(lane)); });
}

Value LaneArithmetic::dataAt(const Value &address, LaneMask active, ScalarType type) {
  const unsigned group = agreement(address, active);
  const Provenance from = Provenance::ofLoad(address.from, group);
  if (group < kMaxLanes)
    return generate(from, [&](unsigned lane) { return hashAs(type, address.lanes[lane]); });

  return {hashAs(type, address.at(std::countr_zero(active) % width)), nullptr, from};
}

LaneMask LaneArithmetic::nonZero(const Value &value) const {
  if (!value.lanes)
    return value.number != 0 ? firstLanes(width) : 0;
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < width; ++lane)
    mask |= static_cast<LaneMask>(value.lanes[lane] != 0) << lane;
  return mask;
}

unsigned LaneArithmetic::agreement(const Value &value, LaneMask active) {
  unsigned group = kMaxLanes;
  if (!value.lanes || active == 0)
    return group;
  unsigned previous = std::countr_zero(active);
  for (LaneMask rest = active & (active - 1); rest != 0; rest &= rest - 1) {
    const unsigned lane = std::countr_zero(rest);
    if (value.lanes[lane] != value.lanes[previous])
      group = std::min(group, std::bit_floor(lane ^ previous));
    previous = lane;
  }
  return group;
}

} // namespace warplint

#include "checks/warp/LaneArithmetic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint {
namespace {

using P = Provenance;

/// Loaded integers are non-negative and leave room to be scaled.
constexpr uint64_t kDataMask = (1U << 30) - 1;

int64_t hashAs(ScalarType type, uint64_t key) {
  const auto number = static_cast<int64_t>(scramble(key) & kDataMask);
  if (type.isFloat)
    return fromReal(static_cast<double>(number) / kDataMask);
  return type.bits >= 32 ? number : convert(number, kLong, type);
}

unsigned knownZeros(const Value &value) {
  return std::min<unsigned>(value.from.knownBits, std::countr_zero<uint64_t>(value.number));
}

uint8_t knownBitsOf(Op op, const Value &a, const Value &b) {
  const unsigned x = a.from.knownBits, y = b.from.knownBits;
  if (x == 64 && y == 64)
    return 64;
  switch (op) {
  case Op::Add:
  case Op::Sub:
  case Op::Or:
  case Op::Xor: return std::min(x, y);
  case Op::Mul: return std::min({x + knownZeros(b), y + knownZeros(a), 63U});
  case Op::Shl: return std::min<uint64_t>(y == 64 ? x + (b.number & 63) : knownZeros(a), 63);
  case Op::And: return std::max({std::min(x, y), knownZeros(a), knownZeros(b)});
  case Op::Rem: return std::min(x, knownZeros(b));
  default: return 0;
  }
}

uint32_t scaledStep(uint32_t step, uint64_t factor) {
  return std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(step, factor), UINT32_MAX);
}

void describeProduct(const Value &a, const Value &b, Provenance &result) {
  // The index is the operand that follows the lanes or, failing that, the one that steps.
  const auto rank = [](const Value &v) { return std::tuple(v.mayVary(), v.from.step.size != 0, v.from.has(P::Open)); };
  const Value &index = rank(a) >= rank(b) ? a : b;
  const Value &factor = &index == &a ? b : a;
  if (factor.mayVary())
    return;
  if (!factor.from.has(P::Open))
    result.step = {scaledStep(index.from.step.size, llvm::AbsoluteValue(factor.number)), index.from.step.source};
  else if (index.lanes && !index.from.isLaneData())
    result.flags |= factor.from.has(P::Guessed) ? P::Opaque : P::OpenStride;
}

/// An assumed shift or mask is most unlikely to be the real one.
void describeBitOperation(const Value &bits, const Value &control, Provenance &result) {
  if (control.from.has(P::Open) && !control.mayVary() && !result.isLaneData())
    result.flags |= bits.mayVary() ? P::Opaque : P::Guessed;
}

void describeInteger(Op op, const Value &a, const Value &b, Provenance &result) {
  const Step step = a.from.step.finer(b.from.step);
  const RegionId region = a.from.region != kNoRegion ? a.from.region : b.from.region;
  switch (op) {
  case Op::Or:
  case Op::Xor:
    // Against a lane's bits, an assumed operand is a swizzle key of any size.
    if (a.mayVary() != b.mayVary())
      describeBitOperation(a.mayVary() ? a : b, a.mayVary() ? b : a, result);
    [[fallthrough]];
  case Op::Add:
  case Op::Min:
  case Op::Max:
    result.step = step;
    result.region = region;
    break;
  case Op::Sub:
    result.step = step;
    result.region = b.from.region == kNoRegion ? a.from.region : kNoRegion;
    break;
  case Op::Mul: describeProduct(a, b, result); break;
  case Op::Shl:
    describeBitOperation(a, b, result);
    if (!b.mayVary())
      describeProduct(a, {.number = fold(Op::Shl, 1, b.number, kLong), .from = {.flags = b.from.flags}}, result);
    break;
  case Op::Shr: describeBitOperation(a, b, result); [[fallthrough]];
  case Op::Div:
    if (a.from.step.size != 0 && !result.isLaneData()) {
      const uint64_t divisor = op == Op::Shr ? uint64_t{1} << (b.number & 63) : llvm::AbsoluteValue(b.number);
      result.step = {std::max<uint32_t>(a.from.step.size / std::max<uint64_t>(divisor, 1), 1), a.from.step.source};
    }
    break;
  case Op::And:
    if (!a.isConstant() && !b.isConstant())
      describeBitOperation(a.mayVary() ? a : b, a.mayVary() ? b : a, result);
    result.region = region;
    [[fallthrough]];
  case Op::Rem:
    result.step = result.isLaneData() ? Step{} : a.from.step;
    result.flags |= result.has(P::Thread) ? P::Wrapped : 0U;
    break;
  default: break;
  }
  if ((op == Op::Div || op == Op::Rem) && b.from.has(P::Guessed) && a.lanes && !result.isLaneData())
    result.flags |= P::Opaque;
}

} // namespace

void blur(Value &value) {
  if (!value.from.isLaneData())
    value.from.flags |= value.lanes ? P::Opaque : P::Guessed;
  value.from.knownBits = 0;
  value.from.argument = -1;
}

Value LaneArithmetic::intern(llvm::ArrayRef<int64_t> numbers, Provenance from) {
  return {numbers.front(), llvm::all_equal(numbers) ? nullptr : numbers.copy(arena).data(), from};
}

Value LaneArithmetic::apply(Op op, const Value &a, const Value &b, ScalarType type) {
  Provenance from{.knownBits = knownBitsOf(op, a, b)};
  from.dependOn(a.from);
  from.dependOn(b.from);
  if (!type.isFloat) {
    describeInteger(op, a, b, from);
  } else if (from.isLaneData() && !isComparison(op)) {
    // Arithmetic on hashes gives hashes, so one operand's will do.
    const Value &data = a.from.sharedBy <= b.from.sharedBy ? a : b;
    return {data.number, data.lanes, from};
  } else if (from.has(P::Open) && !from.isLaneData() && (a.lanes || b.lanes)) {
    from.flags |= P::Opaque;
  }
  // Real sizes do not overflow, so a product of assumed ones must not either.
  if (from.has(P::Sampled) && !type.isFloat && type.bits == 32 && !from.has(P::Loaded) &&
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
  const bool keepsLargeSize = !from.isFloat && !to.isFloat && to.bits == 32 && value.from.has(P::Sampled) &&
                              !value.from.has(P::Loaded) && value.number > UINT32_MAX;
  if (from == to || widens || keepsLargeSize || (to.isFloat && value.from.isLaneData()))
    return value;
  Value result = value;
  if (from.isFloat && !to.isFloat) {
    if (value.from.has(P::Open))
      return unknownFunctionOf(value, to);
    result.from.knownBits = value.isConstant() ? 64 : 0;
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
  Provenance from = chosen.from;
  from.dependOn(other.from);
  from.step = from.step.finer(other.from.step);
  if (from.region == kNoRegion)
    from.region = other.from.region;
  Value result = generate(from, [&](unsigned lane) { return hasLane(mask, lane) ? chosen.at(lane) : other.at(lane); });
  result.from.knownBits = std::min(chosen.from.knownBits, other.from.knownBits);
  if (result.lanes) {
    result.from.flags |= result.from.has(P::Thread) ? 0U : P::ThreadX;
    result.from.knownBits = std::min(knownZeros(chosen), knownZeros(other));
  }
  return result;
}

Value LaneArithmetic::unknownFunctionOf(llvm::ArrayRef<Value> inputs, ScalarType type) {
  Provenance from{.knownBits = 0};
  for (const Value &input : inputs)
    from.dependOn(input.from);
  if (!from.isLaneData()) {
    from.flags |= llvm::any_of(inputs, [](const Value &input) { return input.mayVary(); }) ? P::Opaque : P::Guessed;
    return {hashAs(type, inputs.size()), nullptr, from};
  }
  const Value &data = *llvm::find_if(inputs, [&](const Value &input) { return input.from.sharedBy == from.sharedBy; });
  if (type.isFloat)
    return {data.number, data.lanes, from};
  return generate(from, [&](unsigned lane) { return hashAs(type, data.at(lane)); });
}

Value LaneArithmetic::dataAt(const Value &address, LaneMask active, ScalarType type) {
  Provenance from{.flags = P::Loaded | (address.from.flags & (P::Thread | P::Block | P::Opaque)),
                  .sharedBy = static_cast<uint8_t>(agreement(address, active)),
                  .knownBits = 0};
  if (from.isLaneData())
    return generate(from, [&](unsigned lane) { return hashAs(type, address.lanes[lane]); });
  // Lanes that chose their own ways may happen to meet, as at the first probe of a search.
  from.sharedBy = address.from.sharedBy;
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

#include "checks/warp/value/Value.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint {
namespace {

unsigned knownZeros(const Value &value) {
  return std::min<unsigned>(value.from.knownBits(), std::countr_zero<uint64_t>(value.number));
}

uint8_t knownBitsOf(Op op, const Value &a, const Value &b) {
  const unsigned x = a.from.knownBits(), y = b.from.knownBits();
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

} // namespace

Provenance Provenance::threadIndex(unsigned axis, bool varies) {
  assert(axis < 3);
  return Provenance(ThreadX << axis, {varies ? 1U : 0U, axis == 0 ? Step::ThreadX : Step::ThreadYZ});
}

Provenance Provenance::blockIndex(unsigned axis, bool varies) {
  assert(axis < 3);
  return Provenance(BlockX << axis, {varies ? 1U : 0U, Step::Block});
}

Provenance Provenance::laneIndex() { return Provenance(ThreadX | Wrapped, {1, Step::ThreadX}); }

Provenance Provenance::sampledArgument(size_t index, bool isFloat, bool isFree) {
  Provenance from(Argument | (isFloat ? Guessed : Sampled));
  from.sampled = index < 64 ? uint64_t{1} << index : 0;
  from.bare = static_cast<int16_t>(isFree ? index : -1);
  return from;
}

Provenance Provenance::startOf(RegionId region, bool isPlacedByCompiler) {
  Provenance from = isPlacedByCompiler ? Provenance() : Provenance(0);
  from.region = region;
  return from;
}

void Provenance::describeProduct(const Value &a, const Value &b) {
  // The index is the operand that follows the lanes or, failing that, the one that steps.
  const auto rank = [](const Value &v) { return std::tuple(v.mayVary(), v.from.step.size != 0, v.from.isOpen()); };
  const Value &index = rank(a) >= rank(b) ? a : b;
  const Value &factor = &index == &a ? b : a;
  if (factor.mayVary())
    return;
  if (!factor.from.isOpen())
    step = {scaledStep(index.from.step.size, llvm::AbsoluteValue(factor.number)), index.from.step.source};
  else if (index.lanes && !index.from.isLaneData())
    sources |= factor.from.isGuessed() ? Opaque : OpenStride;
}

void Provenance::describeBitOperation(const Value &bits, const Value &control) {
  // An assumed shift or mask is most unlikely to be the real one.
  if (control.from.isOpen() && !control.mayVary() && !isLaneData())
    sources |= bits.mayVary() ? Opaque : Guessed;
}

void Provenance::describeInteger(Op op, const Value &a, const Value &b) {
  const Step finest = a.from.step.finer(b.from.step);
  const RegionId either = a.from.region != kNoRegion ? a.from.region : b.from.region;
  switch (op) {
  case Op::Or:
  case Op::Xor:
    // Against a lane's bits, an assumed operand is a swizzle key of any size.
    if (a.mayVary() != b.mayVary())
      describeBitOperation(a.mayVary() ? a : b, a.mayVary() ? b : a);
    [[fallthrough]];
  case Op::Add:
  case Op::Min:
  case Op::Max:
    step = finest;
    region = either;
    break;
  case Op::Sub:
    step = finest;
    region = b.from.region == kNoRegion ? a.from.region : kNoRegion;
    break;
  case Op::Mul: describeProduct(a, b); break;
  case Op::Shl:
    describeBitOperation(a, b);
    if (!b.mayVary())
      describeProduct(a, {.number = fold(Op::Shl, 1, b.number, kLong), .from = Provenance(b.from.sources)});
    break;
  case Op::Shr: describeBitOperation(a, b); [[fallthrough]];
  case Op::Div:
    if (a.from.step.size != 0 && !isLaneData()) {
      const uint64_t divisor = op == Op::Shr ? uint64_t{1} << (b.number & 63) : llvm::AbsoluteValue(b.number);
      step = {std::max<uint32_t>(a.from.step.size / std::max<uint64_t>(divisor, 1), 1), a.from.step.source};
    }
    break;
  case Op::And:
    if (!a.isConstant() && !b.isConstant())
      describeBitOperation(a.mayVary() ? a : b, a.mayVary() ? b : a);
    region = either;
    [[fallthrough]];
  case Op::Rem:
    step = isLaneData() ? Step{} : a.from.step;
    sources |= followsThread() ? Wrapped : 0U;
    break;
  default: break;
  }
  if ((op == Op::Div || op == Op::Rem) && b.from.isGuessed() && a.lanes && !isLaneData())
    markOpaque();
}

/// Any row of a matrix with aligned rows is aligned, so a test of that has one answer whichever row data picks.
void Provenance::describeSteadyBits(Op op, const Value &a, const Value &b) {
  const auto bitsOf = [](const Value &value) { return value.from.isExact() ? 63U : value.from.steadyBits; };
  const auto zerosOf = [](const Value &value) {
    return value.from.isExact() && !value.lanes ? std::countr_zero<uint64_t>(value.number) : 0U;
  };
  if (op == Op::Add || op == Op::Sub)
    steadyBits = std::min(bitsOf(a), bitsOf(b));
  else if (op == Op::Mul)
    steadyBits = std::min({bitsOf(a) + zerosOf(b), bitsOf(b) + zerosOf(a), 63U});
  const auto operand = static_cast<uint64_t>(b.number);
  const uint64_t kept = op == Op::And ? operand : op == Op::Rem && std::has_single_bit(operand) ? operand - 1 : 0;
  if (kept != 0 && b.isConstant() && !b.lanes && kept >> bitsOf(a) == 0)
    cancelData();
}

Provenance Provenance::ofArithmetic(Op op, const Value &a, const Value &b, bool isFloat) {
  Provenance from;
  from.lowBits = knownBitsOf(op, a, b);
  from.dependOn(a.from);
  from.dependOn(b.from);
  if (!isFloat)
    from.describeInteger(op, a, b);
  else if (from.isOpen() && !from.isLaneData() && (a.lanes || b.lanes))
    from.markOpaque();
  if (!isFloat && from.isLoaded() && from.isUnderstood()) {
    const auto originOf = [](const Value &value) { return value.from.isLoaded() ? value.from.origin : value.at(0); };
    from.origin = fold(op, originOf(a), originOf(b), kUnsigned);
    from.describeSteadyBits(op, a, b);
  }
  return from;
}

Provenance Provenance::ofBlend(const Value &chosen, const Value &other, bool differs) {
  Provenance from = chosen.from;
  from.dependOn(other.from);
  from.step = from.step.finer(other.from.step);
  if (from.region == kNoRegion)
    from.region = other.from.region;
  from.lowBits =
      differs ? std::min(knownZeros(chosen), knownZeros(other)) : std::min(chosen.from.lowBits, other.from.lowBits);
  if (differs && !from.followsThread())
    from.sources |= ThreadX;
  return from;
}

Provenance Provenance::ofUnknownFunction(llvm::ArrayRef<Value> inputs) {
  Provenance from(0);
  for (const Value &input : inputs)
    from.dependOn(input.from);
  if (!from.isLaneData())
    from.sources |= llvm::any_of(inputs, [](const Value &input) { return input.mayVary(); }) ? Opaque : Guessed;
  return from;
}

Provenance Provenance::ofLoad(const Provenance &address, unsigned agreement) {
  Provenance from(Loaded | (address.sources & (Thread | Block | Opaque)));
  // Lanes that chose their own ways may happen to meet, as at the first probe of a search.
  from.sharers = agreement < kMaxLanes ? agreement : address.sharers;
  return from;
}

Provenance Provenance::derived() const {
  Provenance from = isConstant() ? Provenance() : Provenance(0);
  from.dependOn(*this);
  return from;
}

void Provenance::dependOnSources(const Provenance &other, unsigned kept) {
  sources |= other.sources & kept;
  sharers = std::min(sharers, other.sharers);
  bare = -1;
  steadyBits = 0;
}

void Provenance::dependOnControl(const Provenance &condition) {
  dependOnSources(condition, Loaded | Opaque | Thread);
  forgetBits();
}

void Provenance::dependOnChoice(const Provenance &condition) {
  if (condition.isConstant())
    return;
  dependOnSources(condition, ~unsigned{OpenStride | Cursor});
  maker = std::max(maker, condition.maker);
  forgetBits();
}

void Provenance::dependOnExits(const Provenance &conditions) {
  if (!conditions.isConstant())
    dependOnSources(conditions, ~0U);
}

void Provenance::dependOnPitch(const Provenance &pitch) {
  dependOn(pitch);
  sources |= pitch.isOpen() ? OpenStride : 0U;
}

void Provenance::comeFromLoad(EventId event, const Provenance &address) {
  assert(event > address.lastLoad && "a load comes after the one that its address is from");
  lastLoad = maker = event;
  loadDepth = std::min<unsigned>(address.loadDepth + 1U, UINT16_MAX);
}

void Provenance::advance(uint32_t size, bool isCursor) {
  step = step.finer({size, Step::Loop});
  sources |= isCursor ? Cursor : 0U;
}

void Provenance::broadcast(unsigned width, bool isSourceExact) {
  sharers = width == 0 ? kMaxLanes : std::max<unsigned>(sharers, width);
  if (width == 0 && (!isSourceExact || isOpaque()))
    sources = (sources & ~Opaque) | Guessed;
}

void Provenance::poll(bool isComputed) {
  *this = Provenance((sources & ~Opaque) | ThreadX | (isComputed ? 0U : Guessed));
}

void Provenance::blur(bool differsByLane) {
  if (!isLaneData())
    sources |= differsByLane ? Opaque : Guessed;
  forgetBits();
  bare = -1;
}

void Provenance::cancelData() {
  sources &= ~Loaded;
  sharers = kMaxLanes;
}

void Provenance::settle() {
  cancelData();
  sources &= ~(Guessed | Opaque);
}

} // namespace warplint

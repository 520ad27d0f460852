// The functions that the model runs itself. Any other that has no body is taken as pure and not understood.
#include "checks/target/Fragments.h"
#include "checks/warp/run/Warp.h"

#include <cmath>

namespace warplint {
using namespace clang;
namespace {

using enum Intrinsic;

StringRef nameOf(const CallExpr &call) { return call.getDirectCallee() ? plainName(*call.getDirectCallee()) : ""; }

unsigned sourceLane(Intrinsic shuffle, unsigned lane, int64_t operand, unsigned width) {
  const unsigned first = lane & ~(width - 1);
  int64_t source = first + (operand & (width - 1));
  if (shuffle == ShuffleUp)
    source = lane - (operand & 0xFF);
  else if (shuffle == ShuffleDown)
    source = lane + (operand & 0xFF);
  else if (shuffle == ShuffleXor)
    source = lane ^ (operand & (kMaxLanes - 1));
  // A butterfly may reach into an earlier segment.
  return (source >= first || shuffle == ShuffleXor) && source < first + width ? source : lane;
}

} // namespace

Value Builtins::callBuiltin(const Call &builtin) {
  switch (builtin.intrinsic) {
  case Barrier:
    for (const Expr *predicate : builtin.call.arguments())
      warp.expressions.discard(predicate);
    recordBarrier(builtin.call);
    return {.number = 1, .from = Provenance::uniformData()};
  case WarpBarrier: recordFence(); return {};
  case IsShared:
  case IsGlobal: return testSpace(builtin);
  case MapToOtherBlock: return addressInOtherBlock(warp.expressions.valueOf(builtin.call.getArg(0)));
  case ActiveMask: return {static_cast<int64_t>(warp.writer.active), nullptr, Provenance::warpWide()};
  case LaneIndex: return laneIndex();
  case WarpWidth: return constantValue(warp.lanes.width);
  case Opaque: return opaqueValue();
  case ShuffleIndex:
  case ShuffleUp:
  case ShuffleDown:
  case ShuffleXor: return shuffle(builtin);
  case Match: {
    const Value mask = warp.expressions.valueOf(builtin.call.getArg(0)),
                key = warp.expressions.valueOf(builtin.call.getArg(1));
    // Lanes agree where the model's addresses would meet.
    Provenance from =
        key.mayVary() && !key.from.isExact() && !key.from.isLaneData() ? Provenance::opaque() : Provenance::warpWide();
    from.maker = recordExchange(builtin.call, mask, key);
    return warp.lanes.generate(from, [&](unsigned lane) {
      LaneMask peers = 0;
      for (const unsigned other : llvm::seq<unsigned>(warp.lanes.width))
        peers |= LaneMask{key.at(other) == key.at(lane)} << other;
      return static_cast<int64_t>(peers & warp.writer.active);
    });
  }
  case Ballot:
  case Any:
  case All:
  case Reduce: {
    const Value mask = warp.expressions.valueOf(builtin.call.getArg(0));
    const size_t known = warp.conditions.comparisons.size();
    const Value predicate = warp.expressions.valueOf(builtin.call.getArg(1));
    warp.conditions.shareComparisons(known, /*isAll=*/builtin.intrinsic == All);
    return vote(builtin.call, builtin.intrinsic, mask, predicate);
  }
  case Atomic: return atomic(builtin);
  case Load: return cachedLoad(builtin);
  case Store: return cachedStore(builtin);
  case Copy:
  case CopyAsync: return copyBytes(builtin);
  case LoadFragment:
  case StoreFragment: return fragmentAccess(builtin);
  case MultiplyFragments: return fragmentProduct(builtin);
  case AssumeAligned: {
    Value pointer = warp.expressions.valueOf(builtin.call.getArg(0));
    if (const int64_t bytes = warp.expressions.valueOf(builtin.call.getArg(1)).number;
        bytes > 0 && builtin.call.getNumArgs() == 2)
      pointer.from.alignTo(bytes);
    return pointer;
  }
  case Identity: {
    const Expr *argument = builtin.call.getArg(0);
    return argument->isGLValue() ? warp.expressions.addressOf(argument) : warp.expressions.valueOf(argument);
  }
  default: return builtin.intrinsic <= MultiplyHigh ? binaryFunction(builtin) : unaryFunction(builtin);
  }
}

Value Builtins::laneIndex() {
  return warp.lanes.generate(Provenance::laneIndex(), [](unsigned lane) { return lane; });
}

Value Builtins::testSpace(const Call &builtin) {
  const RegionId region = warp.expressions.valueOf(builtin.call.getArg(0)).from.region;
  if (region == kNoRegion)
    return {.from = Provenance::guessed()};
  const Space asked = builtin.intrinsic == IsShared ? Space::Shared : Space::Global;
  return constantValue(region != kLocalRegion && warp.model.sites.region(region).space == asked ? 1 : 0);
}

Value Builtins::addressInOtherBlock(const Value &address) {
  constexpr int64_t kPastAnyBlock = 1 << 19;
  return warp.memory.offsetBy(address, kPastAnyBlock);
}

void Builtins::recordFence() {
  warp.registers.forgetMemory();
  warp.writer.add({.kind = Event::Kind::Fence});
}

void Builtins::recordBarrier(const Stmt &call) {
  warp.registers.forgetMemory();
  warp.writer.add({.kind = Event::Kind::Barrier, .site = warp.stack.siteOf(Site::Kind::Barrier, call, call)},
                  &Trace::syncs, {warp.stack.live(), {warp.stack.guards.begin(), warp.stack.guards.end()}});
  if (warp.options.captured)
    warp.options.captured->waitAtBarrier();
}

EventId Builtins::recordExchange(const Expr &call, const Value &mask, const Value &value) {
  // A mask of 32 bits was not written for a wider wave.
  const bool isNamed = mask.isConstant() && (warp.lanes.width <= 32 || mask.number >> 32 != 0);
  return warp.writer.add({.kind = Event::Kind::Exchange,
                          .site = warp.stack.siteOf(Site::Kind::Shuffle, call, call),
                          .inputs = {value.from.maker}},
                         &Trace::syncs,
                         {.expected = isNamed ? std::optional(mask.number & warp.stack.live()) : std::nullopt});
}

Value Builtins::shuffle(const Call &builtin) {
  const CallExpr &call = builtin.call;
  const Value mask = warp.expressions.valueOf(call.getArg(0));
  llvm::SmallVector<Value, 2> parts;
  warp.expressions.collectInputs(call.getArg(1), parts);
  const Value operand = warp.expressions.valueOf(call.getArg(2));
  const int64_t segment = warp.expressions.valueOf(call.getArg(3)).number;
  const Value value = parts.size() == 1 ? parts.front() : warp.lanes.unknownFunctionOf(parts, kInt);
  const Value result = shuffle(call, builtin.intrinsic, mask, value, operand, segment);
  if (builtin.destination)
    warp.memory.fill(*builtin.destination, call.getType(), result, call);
  return result;
}

Value Builtins::shuffle(const Expr &site, Intrinsic kind, const Value &mask, const Value &value, const Value &operand,
                        int64_t segment) {
  const unsigned width = std::bit_floor<uint64_t>(std::clamp<int64_t>(segment, 1, warp.lanes.width));
  Value result = warp.lanes.generate(
      value.from, [&](unsigned lane) { return value.at(sourceLane(kind, lane, operand.at(lane), width)); });
  result.from.forgetBits();
  result.from.maker = recordExchange(site, mask, value);
  if (kind == ShuffleIndex && !operand.mayVary()) {
    result.from.broadcast(width == warp.lanes.width ? 0 : width, operand.from.isExact());
  } else if (value.mayVary() && (!value.from.isExact() || !operand.from.isExact() || operand.from.isSampled())) {
    // Lanes that exchange data often end up agreeing, as in a butterfly sum. Whether they do is not followed.
    result.from.markOpaque();
  }
  warp.writer.noteDoubt(Doubt::Exchange, result, value);
  return result;
}

Value Builtins::vote(const Expr &site, Intrinsic kind, const Value &mask, const Value &predicate) {
  Provenance from = predicate.from;
  from.poll(/*isComputed=*/predicate.from.isExact() && kind != Reduce);
  const bool hasGroups = mask.lanes && mask.from.isExact() && warp.lanes.width <= 32;
  if (hasGroups && from.isExact())
    from.dependOn(mask.from.derived());
  else if (mask.mayVary())
    from.markOpaque();
  from.maker = recordExchange(site, mask, predicate);
  const LaneMask yes = warp.lanes.nonZero(predicate);
  return warp.lanes.generate(from, [&](unsigned lane) {
    const LaneMask voters = warp.writer.active & (hasGroups && from.isExact() ? mask.at(lane) : ~LaneMask{0});
    return kind == Ballot ? static_cast<int64_t>(yes & voters)
           : kind == All  ? (yes & voters) == voters
                          : (yes & voters) != 0;
  });
}

Value Builtins::resultOfAtomic(const Value &address, ScalarType type) {
  Value result = warp.memory.requestedData(address, type);
  // Lanes that update one counter get neighbouring numbers in no known order.
  if (std::popcount(warp.writer.active) > 1)
    result.from.markOpaque();
  warp.writer.noteDoubt(Doubt::AtomicResult, result, address);
  return result;
}

Value Builtins::atomic(const Call &builtin) {
  const CallExpr &call = builtin.call;
  const Value address = warp.expressions.valueOf(call.getArg(0));
  llvm::SmallVector<Value, 2> operands;
  for (const Expr *operand : llvm::drop_begin(call.arguments()))
    warp.expressions.collectInputs(operand, operands);
  const QualType type = call.getArg(0)->getType()->getPointeeType();
  if (Access *made = warp.memory.request(Event::Kind::Atomic, address, warp.model.bytesOf(type), call,
                                         operands.empty() ? Value{} : operands.back())) {
    made->isFloat = !type->isIntegerType();
    warp.registers.access(address, kNoEvent);
    if (warp.options.captured && !operands.empty() && !builtin.destination && address.from.isExact())
      return warp.memory.updateCaptured(address, type, plainName(*call.getDirectCallee()), operands);
  }
  const Value result = resultOfAtomic(address, warp.model.scalarType(call.getType()));
  if (builtin.destination)
    warp.memory.fill(*builtin.destination, call.getType(), result, call);
  return result;
}

Value Builtins::cachedLoad(const Call &builtin) {
  const CallExpr &call = builtin.call;
  const Value address = warp.expressions.valueOf(call.getArg(0));
  if (!builtin.destination)
    return warp.memory.load(address, call.getType(), {.site = call, .mergeable = false});
  const size_t first = warp.writer.trace.accesses.size();
  warp.memory.copy(*builtin.destination, address, call.getType(), call, call);
  for (Access &part : llvm::drop_begin(warp.writer.trace.accesses, first))
    part.isUsed = true;
  return {};
}

Value Builtins::cachedStore(const Call &builtin) {
  const Value address = warp.expressions.valueOf(builtin.call.getArg(0));
  llvm::SmallVector<Value, 4> parts;
  warp.expressions.collectInputs(builtin.call.getArg(1), parts);
  warp.memory.request(Event::Kind::Store, address, warp.model.bytesOf(builtin.call.getArg(1)->getType()), builtin.call);
  return {};
}

Value Builtins::copyBytes(const Call &builtin) {
  constexpr int64_t kMostBytes = 256, kWidest = 16;
  const CallExpr &call = builtin.call;
  const Value to = warp.expressions.valueOf(call.getArg(0)), from = warp.expressions.valueOf(call.getArg(1)),
              size = warp.expressions.valueOf(call.getArg(2));
  const auto pointeeOf = [&](unsigned index) {
    return call.getArg(index)->IgnoreParenImpCasts()->getType()->getPointeeOrArrayElementType();
  };
  const QualType type(pointeeOf(0), 0);
  if (!size.isConstant() || size.number <= 0 || size.number > kMostBytes) {
    if (to.from.region == kLocalRegion)
      warp.memory.locals.fill(to, opaqueValue());
    return to;
  }
  // An asynchronous copy is one access; `memcpy` goes by the alignment that the compiler can see.
  const bool isAsync = builtin.intrinsic == CopyAsync;
  if (isAsync)
    for (const Value &address : {to, from})
      warp.memory.requireAlignment(call, "an asynchronous copy", address, size.number & -size.number);
  const auto pieceFor = [&](const Value &address, unsigned index) {
    const int64_t alignment = std::max(alignOf(QualType(pointeeOf(index), 0), warp.ast),
                                       int64_t{1} << std::min<int>(address.from.knownBits(), 4));
    return std::min({isAsync ? kWidest : alignment, kWidest, size.number & -size.number});
  };
  for (int64_t offset = 0, piece = pieceFor(from, 1); offset < size.number; offset += piece)
    warp.memory.request(Event::Kind::Load, warp.memory.offsetBy(from, offset), piece, *call.getArg(1));
  for (int64_t offset = 0, piece = pieceFor(to, 0); offset < size.number; offset += piece)
    warp.memory.request(Event::Kind::Store, warp.memory.offsetBy(to, offset), piece, *call.getArg(0));
  if (to.from.region != kLocalRegion)
    return to;
  for (int64_t element = 0; element < size.number; element += warp.model.bytesOf(type))
    for (const Leaf &leaf : warp.model.leavesOf(type)) {
      const Value source = warp.memory.offsetBy(from, element + leaf.offset);
      warp.memory.store(warp.memory.offsetBy(to, element + leaf.offset), leaf.type,
                        from.from.region == kLocalRegion
                            ? warp.memory.load(source, leaf.type, {call})
                            : warp.lanes.dataAt(source, warp.writer.active, warp.model.scalarType(leaf.type)),
                        {call});
    }
  return to;
}

Value Builtins::fragmentAccess(const Call &builtin) {
  const CallExpr &call = builtin.call;
  const bool isLoad = builtin.intrinsic == LoadFragment;
  const Expr *fragmentArgument = call.getArg(isLoad ? 0 : 1), *pointerArgument = call.getArg(isLoad ? 1 : 0);
  const Value registers = warp.expressions.addressOf(fragmentArgument),
              address = warp.expressions.valueOf(pointerArgument), pitch = warp.expressions.valueOf(call.getArg(2));
  if (isLoad)
    warp.memory.locals.fill(registers, warp.lanes.dataAt(laneIndex(), warp.writer.active, kInt));
  const auto known = warp.entry.language->fragmentOf(fragmentArgument->getType());
  if (!known)
    return {};
  Fragment fragment = known->first;
  if (call.getNumArgs() > 3)
    fragment.rowMajor = warp.expressions.valueOf(call.getArg(3)).number == 0;
  fragment.elementBytes = warp.model.bytesOf(pointerArgument->getType()->getPointeeType());
  // Packed types are passed as `void *`, and their pitch counts bits.
  // Only NVIDIA's rules and layouts are known.
  if (pointerArgument->getType()->isVoidPointerType() || !warp.model.target.isNvidia())
    return {};

  Instruction &seen = warp.memory.requireAlignment(call, "WMMA", address, kFragmentAlignment);
  seen.elementBytes = fragment.elementBytes;
  const Padding &padding = warp.scenario.padding;
  const int64_t pitchBytes = fold(Op::Add, fold(Op::Mul, pitch.number, seen.elementBytes, kLong),
                                  address.from.region == padding.region ? padding.bytes : 0, kLong);
  seen.pitch = pitch.from.isExact() ? std::optional(pitch.number) : std::nullopt;
  seen.pitchBytes = pitchBytes;
  Provenance from = address.from;
  from.dependOnPitch(pitch.from);
  const FragmentPattern pattern = patternOf(fragment, pitchBytes & INT32_MAX);
  const Value addresses = warp.lanes.generate(
      from, [&](unsigned lane) { return fold(Op::Add, address.at(lane), pattern.offsetOf(lane), kLong); });
  if (Access *made =
          warp.memory.request(isLoad ? Event::Kind::Load : Event::Kind::Store, addresses, pattern.width, call))
    made->fragmentRequests = pattern.requests;
  return {};
}

Value Builtins::fragmentProduct(const Call &builtin) {
  const CallExpr &call = builtin.call;

  warp.memory.locals.fill(warp.expressions.addressOf(call.getArg(0)),
                          warp.lanes.dataAt(laneIndex(), warp.writer.active, kInt));
  if (const auto known = warp.entry.language->fragmentOf(call.getArg(1)->getType()))
    warp.writer.add({.kind = Event::Kind::Instruction, .site = warp.stack.siteOf(Site::Kind::Fragment, call, call)},
                    &Trace::instructions, {.name = "WMMA", .fragment = known->first, .type = known->second});
  return {};
}

Value Builtins::binaryFunction(const Call &builtin) {
  const CallExpr &call = builtin.call;
  const ScalarType type = warp.model.scalarType(call.getType());
  const auto operand = [&](unsigned index) {
    return warp.lanes.convert(warp.expressions.valueOf(call.getArg(index)),
                              warp.model.scalarType(call.getArg(index)->getType()), type);
  };
  const Value a = operand(0), b = operand(1);
  Value result = applyFunction(builtin.intrinsic, a, b, type);
  if (!result.isConstant())
    warp.registers.call(nameOf(call),
                        builtin.intrinsic == Min || builtin.intrinsic == Max ? Operation::Select
                        : builtin.intrinsic == Divide                        ? Operation::Approximate
                                                                             : Operation::Simple,
                        type.isFloat ? Operands::Float : Operands::Integer, result, a, b);
  return result;
}

Value Builtins::applyFunction(Intrinsic intrinsic, const Value &a, const Value &b, ScalarType type) {
  if (intrinsic == MultiplyHigh) {
    // An assumed magic number divides by nothing in particular.
    if (a.from.isOpen() && !a.mayVary() ? b.mayVary() : b.from.isOpen() && !b.mayVary())
      return warp.lanes.unknownFunctionOf({a, b}, type);
    constexpr ScalarType kWide{64, false, false};
    return warp.lanes.apply(Op::Shr, warp.lanes.apply(Op::Mul, a, b, kWide), constantValue(32), kWide);
  }
  const Op op = intrinsic == Min        ? Op::Min
                : intrinsic == Max      ? Op::Max
                : intrinsic == Multiply ? Op::Mul
                : intrinsic == Add      ? Op::Add
                                        : Op::Div;
  // Clamping to a bound that is not known changes nothing in an interior block.
  if (const Value &index = a.lanes ? a : b, &bound = a.lanes ? b : a;
      (op == Op::Min || op == Op::Max) && !type.isFloat && index.lanes && !bound.mayVary() && !bound.from.isExact())
    return index;
  return warp.lanes.apply(op, a, b, type);
}

Value Builtins::unaryFunction(const Call &builtin) {
  const ScalarType type = warp.model.scalarType(builtin.call.getType());
  const Expr *argument = builtin.call.getArg(0);
  Value value = warp.expressions.valueOf(argument);
  if (type.isFloat)
    value = warp.lanes.convert(value, warp.model.scalarType(argument->getType()), type);
  warp.registers.call(nameOf(builtin.call), warp.entry.language->operationOf(*builtin.call.getDirectCallee()),
                      type.isFloat ? Operands::Float : Operands::Integer, value, Value(value));
  if (!value.from.isExact())
    return warp.lanes.unknownFunctionOf(value, type);
  const auto compute = [&](int64_t number) -> int64_t {
    const auto word = static_cast<uint32_t>(number);
    switch (builtin.intrinsic) {
    case Floor: return fromReal(std::floor(toReal(number)));
    case Ceil: return fromReal(std::ceil(toReal(number)));
    case CountOnes: return std::popcount(word);
    case CountOnes64: return std::popcount(static_cast<uint64_t>(number));
    case FindFirstSet: return word == 0 ? 0 : std::countr_zero(word) + 1;
    case CountLeadingZeros: return std::countl_zero(word);
    case ReverseBits: return llvm::reverseBits(word);
    default:
      return type.isFloat ? fromReal(std::abs(toReal(number))) : static_cast<int64_t>(llvm::AbsoluteValue(number));
    }
  };
  return warp.lanes.generate(value.from.derived(), [&](unsigned lane) { return compute(value.at(lane)); });
}

} // namespace warplint

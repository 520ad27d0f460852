// The functions that the model knows by name. Any other that has no body is taken as pure and not understood.
#include "checks/target/Fragments.h"
#include "checks/target/InstructionCosts.h"
#include "checks/target/MatrixInstructions.h"
#include "checks/warp/Interpreter.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringSwitch.h>

#include <cmath>

namespace warplint {
using namespace clang;
namespace {

using P = Provenance;

bool isKnown(const Value &value) { return !value.from.has(P::Loaded | P::Guessed | P::Opaque); }

enum class Shuffle : uint8_t { Index, Up, Down, Xor };

unsigned sourceLane(Shuffle shuffle, unsigned lane, int64_t operand, unsigned width) {
  const unsigned first = lane & ~(width - 1);
  int64_t source = first + (operand & (width - 1));
  if (shuffle == Shuffle::Up)
    source = lane - (operand & 0xFF);
  else if (shuffle == Shuffle::Down)
    source = lane + (operand & 0xFF);
  else if (shuffle == Shuffle::Xor)
    source = lane ^ (operand & (kMaxLanes - 1));
  return source >= first && source < first + width ? source : lane;
}

/// Reads `wmma::fragment<Use, m, n, k, T, Layout>`.
std::optional<Fragment> fragmentOf(QualType type) {
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (!instance || instance->getTemplateArgs().size() != 6)
    return std::nullopt;
  const TemplateArgumentList &arguments = instance->getTemplateArgs();
  const auto nameAt = [&](unsigned index) {
    const TagDecl *tag = arguments[index].getAsType()->getAsTagDecl();
    return tag ? plainName(*tag) : "";
  };
  const auto sizeAt = [&](unsigned index) {
    return static_cast<unsigned>(arguments[index].getAsIntegral().getZExtValue());
  };
  const StringRef use = nameAt(0);
  return Fragment{.use = use == "matrix_a"   ? Fragment::A
                         : use == "matrix_b" ? Fragment::B
                                             : Fragment::Accumulator,
                  .m = sizeAt(1),
                  .n = sizeAt(2),
                  .k = sizeAt(3),
                  .rowMajor = nameAt(5) != "col_major"};
}

MatrixType inputTypeOf(QualType fragment) {
  const QualType element =
      cast<ClassTemplateSpecializationDecl>(fragment->getAsRecordDecl())->getTemplateArgs()[4].getAsType();
  const TagDecl *tag = element->getAsTagDecl();
  if (!tag)
    return element->isDoubleType() ? kFp64 : element->isFloatingType() ? kFp32 : kInt8;
  const StringRef name = plainName(*tag);
  return name.contains("bfloat") ? kBFloat : name.contains("half") ? kHalf : name == "tf32" ? kTf32 : kInt4;
}

} // namespace

std::optional<Value> Interpreter::callBuiltin(const BuiltinCall &builtin) {
  using Handler = Value (Interpreter::*)(const BuiltinCall &);
  struct Entry {
    Handler handler;
    unsigned leastArguments;
  };
  static const llvm::StringMap<Entry> table = [] {
    llvm::StringMap<Entry> entries;
    const auto add = [&](Handler handler, unsigned leastArguments, std::initializer_list<StringRef> names) {
      for (const StringRef name : names)
        entries[name] = {handler, leastArguments};
    };
    add(&Interpreter::barrier, 0, {"__syncthreads", "__syncthreads_and", "__syncthreads_or", "__syncthreads_count"});
    add(&Interpreter::shuffle, 4, {"__shfl_sync", "__shfl_up_sync", "__shfl_down_sync", "__shfl_xor_sync"});
    add(&Interpreter::vote, 2,
        {"__ballot_sync", "__ballot64_sync", "__any_sync", "__all_sync", "__reduce_add_sync", "__reduce_min_sync",
         "__reduce_max_sync", "__reduce_and_sync", "__reduce_or_sync", "__reduce_xor_sync"});
    add(&Interpreter::laneQuery, 0, {"__activemask", "__warplint_lane", "__warplint_opaque", "__syncwarp"});
    add(&Interpreter::cachedLoad, 1, {"__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv"});
    add(&Interpreter::cachedStore, 2, {"__stwb", "__stcg", "__stcs", "__stwt"});
    add(&Interpreter::copyBytes, 3, {"memcpy", "__builtin_memcpy", "__pipeline_memcpy_async"});
    add(&Interpreter::fragmentAccess, 3, {"load_matrix_sync", "store_matrix_sync"});
    add(&Interpreter::binaryFunction, 2,
        {"min", "umin", "llmin", "ullmin", "fmin", "fminf", "max", "umax", "llmax", "ullmax", "fmax", "fmaxf",
         "__mul24", "__umul24", "__umulhi", "__fadd_rn", "__fmul_rn", "__fdividef"});
    add(&Interpreter::unaryFunction, 1,
        {"abs", "labs", "llabs", "fabs", "fabsf", "floor", "floorf", "ceil", "ceilf", "__popc", "__popcll", "__ffs",
         "__clz", "__brev"});
    add(&Interpreter::passThrough, 1,
        {"move", "forward", "addressof", "__addressof", "__builtin_addressof", "as_const", "__builtin_expect",
         "__builtin_assume_aligned", "__builtin_launder", "__cvta_generic_to_shared", "__cvta_shared_to_generic",
         "__cvta_generic_to_global"});
    add(&Interpreter::fragmentProduct, 4, {"mma_sync"});
    add(&Interpreter::atomic, 2, {"atomic"});
    return entries;
  }();

  const bool isAtomic = builtin.name.starts_with("atomic") && builtin.call.getNumArgs() > 0 &&
                        builtin.call.getArg(0)->getType()->isPointerType();
  const auto found = table.find(isAtomic ? "atomic" : builtin.name);
  if (found == table.end() || builtin.call.getNumArgs() < found->second.leastArguments)
    return std::nullopt;
  // `std::min` and its like return references and have bodies; `std::move` also names an algorithm.
  const Handler handler = found->second.handler;
  const bool isMath = handler == &Interpreter::binaryFunction || handler == &Interpreter::unaryFunction;
  if ((isMath && (!builtin.call.isPRValue() || !builtin.call.getType()->isArithmeticType())) ||
      (builtin.name == "move" && builtin.call.getNumArgs() > 1))
    return std::nullopt;
  return (this->*handler)(builtin);
}

Value Interpreter::laneIndex() {
  return lanes.generate({.flags = P::ThreadX | P::Wrapped, .step = {1, Step::ThreadX}, .knownBits = 0},
                        [](unsigned lane) { return lane; });
}

Value Interpreter::laneQuery(const BuiltinCall &builtin) {
  if (builtin.name == "__warplint_lane")
    return laneIndex();
  if (builtin.name == "__warplint_opaque")
    return opaqueValue();
  if (builtin.name == "__syncwarp")
    requests.push_back({.kind = Request::Kind::Barrier});
  return {static_cast<int64_t>(active), nullptr, {.flags = P::ThreadX, .knownBits = 0}};
}

SyncObservation &Interpreter::recordSync(Site::Kind kind, const Stmt &call, LaneMask expected) {
  SyncObservation &seen = observations.syncs[siteOf(kind, call, call)];
  if (const LaneMask missing = expected & ~active; missing != 0 && !seen.splitBy && active != 0) {
    seen.splitBy = waiting[std::countr_zero(missing)].first;
    seen.arrived = std::popcount(active & expected);
    seen.expected = std::popcount(expected);
  }
  return seen;
}

void Interpreter::recordBarrier(const Stmt &call) {
  // Warps wait for each other, which costs about as much as a few instructions.
  constexpr double kBarrierCost = 4;
  spend(kBarrierCost);
  requests.push_back({.kind = Request::Kind::Barrier});
  SyncObservation &seen = recordSync(Site::Kind::Barrier, call, live());
  for (const Guard &guard : guards) {
    observations.branches[guard.site].barrierArms |= uint64_t{1} << guard.arm;
    if (guard.from.has(P::Thread))
      seen.guards.insert(guard.site);
  }
}

void Interpreter::recordWarpSync(const Expr &call, const Value &mask) {
  spend(2);
  // A mask of 32 bits was not written for a wider wave.
  if (mask.isConstant() && (lanes.width <= 32 || mask.number >> 32 != 0))
    recordSync(Site::Kind::Shuffle, call, mask.number & live());
}

Value Interpreter::barrier(const BuiltinCall &builtin) {
  for (const Expr *predicate : builtin.call.arguments())
    discard(predicate);
  recordBarrier(builtin.call);
  return {.number = 1, .from = {.flags = P::Loaded, .knownBits = 0}};
}

Value Interpreter::shuffle(const BuiltinCall &builtin) {
  const CallExpr &call = builtin.call;
  recordWarpSync(call, valueOf(call.getArg(0)));
  llvm::SmallVector<Value, 2> parts;
  collectInputs(call.getArg(1), parts);
  const Value operand = valueOf(call.getArg(2));
  const unsigned width = std::bit_floor<uint64_t>(std::clamp<int64_t>(valueOf(call.getArg(3)).number, 1, lanes.width));
  const Value value = parts.size() == 1 ? parts.front() : lanes.unknownFunctionOf(parts, kInt);

  const Shuffle kind = llvm::StringSwitch<Shuffle>(builtin.name)
                           .StartsWith("__shfl_up", Shuffle::Up)
                           .StartsWith("__shfl_down", Shuffle::Down)
                           .StartsWith("__shfl_xor", Shuffle::Xor)
                           .Default(Shuffle::Index);
  Value result = lanes.generate(
      value.from, [&](unsigned lane) { return value.at(sourceLane(kind, lane, operand.at(lane), width)); });
  result.from.knownBits = 0;
  if (kind == Shuffle::Index && !operand.mayVary()) {
    // A broadcast.
    result.from.sharedBy = width == lanes.width ? kMaxLanes : std::max<unsigned>(result.from.sharedBy, width);
    if (width == lanes.width && (!isKnown(operand) || result.from.has(P::Opaque)))
      result.from.flags = (result.from.flags & ~P::Opaque) | P::Guessed;
  } else if (value.mayVary() && (!isKnown(value) || !isKnown(operand) || operand.from.has(P::Sampled))) {
    // Lanes that exchange data often end up agreeing, as in a butterfly sum. Whether they do is not followed.
    result.from.flags |= P::Opaque;
  }
  if (builtin.destination)
    fill(*builtin.destination, call.getType(), result, call);
  return result;
}

Value Interpreter::vote(const BuiltinCall &builtin) {
  recordWarpSync(builtin.call, valueOf(builtin.call.getArg(0)));
  const Value predicate = valueOf(builtin.call.getArg(1));
  const LaneMask yes = lanes.nonZero(predicate) & active;
  Value result{.from = {.flags = (predicate.from.flags & ~P::Opaque) | P::ThreadX, .knownBits = 0}};
  if (!isKnown(predicate) || builtin.name.starts_with("__reduce"))
    result.from.flags |= P::Guessed;
  result.number = builtin.name.starts_with("__ballot") ? static_cast<int64_t>(yes)
                  : builtin.name == "__all_sync"       ? yes == active
                                                       : yes != 0;
  return result;
}

Value Interpreter::atomic(const BuiltinCall &builtin) {
  const CallExpr &call = builtin.call;
  const Value address = valueOf(call.getArg(0));
  llvm::SmallVector<Value, 2> operands;
  for (const Expr *operand : llvm::drop_begin(call.arguments()))
    collectInputs(operand, operands);
  request(Request::Kind::Atomic, address, bytesOf(call.getArg(0)->getType()->getPointeeType()), call);
  Value result = lanes.dataAt(address, active, scalarType(call.getType()));
  // Lanes that update one counter get neighbouring numbers in no known order.
  if (std::popcount(active) > 1)
    result.from.flags |= P::Opaque;
  if (builtin.destination)
    fill(*builtin.destination, call.getType(), result, call);
  return result;
}

Value Interpreter::cachedLoad(const BuiltinCall &builtin) {
  const CallExpr &call = builtin.call;
  const Value address = valueOf(call.getArg(0));
  if (!builtin.destination)
    return load(address, call.getType(), {.site = call, .mergeable = false});
  const size_t first = requests.size();
  copy(*builtin.destination, address, call.getType(), call, call);
  for (const Request &part : llvm::drop_begin(requests, first))
    if (part.event)
      part.event->needed = true;
  return {};
}

Value Interpreter::cachedStore(const BuiltinCall &builtin) {
  const Value address = valueOf(builtin.call.getArg(0));
  llvm::SmallVector<Value, 4> parts;
  collectInputs(builtin.call.getArg(1), parts);
  request(Request::Kind::Store, address, bytesOf(builtin.call.getArg(1)->getType()), builtin.call);
  return {};
}

Value Interpreter::copyBytes(const BuiltinCall &builtin) {
  constexpr int64_t kMostBytes = 256, kWidest = 16;
  const CallExpr &call = builtin.call;
  const Value to = valueOf(call.getArg(0)), from = valueOf(call.getArg(1)), size = valueOf(call.getArg(2));
  const auto pointeeOf = [&](unsigned index) {
    return call.getArg(index)->IgnoreParenImpCasts()->getType()->getPointeeOrArrayElementType();
  };
  const QualType type(pointeeOf(0), 0);
  if (!size.isConstant() || size.number <= 0 || size.number > kMostBytes) {
    if (to.from.region == kLocalRegion)
      locals.fill(to, opaqueValue());
    return to;
  }
  // An asynchronous copy is one access; `memcpy` goes by the alignment that the compiler can see.
  const bool isAsync = builtin.name.ends_with("async");
  if (isAsync)
    for (const Value &address : {to, from})
      recordAlignment(call, "an asynchronous copy", address, size.number & -size.number);
  const auto pieceFor = [&](const Value &address, unsigned index) {
    const int64_t alignment =
        std::max(alignOf(QualType(pointeeOf(index), 0), ast), int64_t{1} << std::min<int>(address.from.knownBits, 4));
    return std::min({isAsync ? kWidest : alignment, kWidest, size.number & -size.number});
  };
  for (int64_t offset = 0, piece = pieceFor(from, 1); offset < size.number; offset += piece)
    request(Request::Kind::Load, offsetBy(from, offset), piece, *call.getArg(1));
  for (int64_t offset = 0, piece = pieceFor(to, 0); offset < size.number; offset += piece)
    request(Request::Kind::Store, offsetBy(to, offset), piece, *call.getArg(0));
  if (to.from.region != kLocalRegion)
    return to;
  for (int64_t element = 0; element < size.number; element += bytesOf(type))
    for (const Leaf &leaf : model.leavesOf(type)) {
      const Value source = offsetBy(from, element + leaf.offset);
      store(offsetBy(to, element + leaf.offset), leaf.type,
            from.from.region == kLocalRegion ? load(source, leaf.type, {call})
                                             : lanes.dataAt(source, active, scalarType(leaf.type)),
            {call});
    }
  return to;
}

Value Interpreter::fragmentAccess(const BuiltinCall &builtin) {
  const CallExpr &call = builtin.call;
  const bool isLoad = builtin.name.starts_with("load");
  const Expr *fragmentArgument = call.getArg(isLoad ? 0 : 1), *pointerArgument = call.getArg(isLoad ? 1 : 0);
  const Value registers = addressOf(fragmentArgument), address = valueOf(pointerArgument),
              pitch = valueOf(call.getArg(2));
  if (isLoad)
    locals.fill(registers, lanes.dataAt(laneIndex(), active, kInt));
  std::optional<Fragment> fragment = fragmentOf(fragmentArgument->getType());
  if (!fragment)
    return {};
  if (call.getNumArgs() > 3)
    fragment->rowMajor = valueOf(call.getArg(3)).number == 0;
  fragment->elementBytes = bytesOf(pointerArgument->getType()->getPointeeType());
  // Packed types are passed as `void *`, and their pitch counts bits.
  // Only NVIDIA's rules and layouts are known.
  if (pointerArgument->getType()->isVoidPointerType() || model.target.isAmd())
    return {};

  FragmentObservation &seen = recordAlignment(call, "WMMA", address, kFragmentAlignment);
  seen.elementBytes = fragment->elementBytes;
  const Padding &padding = observations.scenario.padding;
  const int64_t pitchBytes = fold(Op::Add, fold(Op::Mul, pitch.number, seen.elementBytes, kLong),
                                  address.from.region == padding.region ? padding.bytes : 0, kLong);
  if (isKnown(pitch) && pitchBytes % kFragmentPitchBytes != 0)
    seen.badPitch = pitch.number;

  Provenance from = address.from;
  from.dependOn(pitch.from);
  from.flags |= pitch.from.has(P::Open) ? P::OpenStride : 0U;
  const FragmentPattern pattern = patternOf(*fragment, pitchBytes & INT32_MAX);
  const Value addresses = lanes.generate(
      from, [&](unsigned lane) { return fold(Op::Add, address.at(lane), pattern.offsetOf(lane), kLong); });
  if (Request *made = request(isLoad ? Request::Kind::Load : Request::Kind::Store, addresses, pattern.width, call)) {
    made->isFragment = true;
    made->weight *= pattern.requests;
  }
  return {};
}

Value Interpreter::fragmentProduct(const BuiltinCall &builtin) {
  const CallExpr &call = builtin.call;
  const QualType operand = call.getArg(1)->getType();
  spend(instructionsOfFunction(builtin.name));
  locals.fill(addressOf(call.getArg(0)), lanes.dataAt(laneIndex(), active, kInt));
  if (const std::optional<Fragment> fragment = fragmentOf(operand)) {
    observations.matrixFlops += weight * 2 * fragment->m * fragment->n * fragment->k;
    recordAlignment(call, "WMMA", {}, 0).lacked = lackedFor(*fragment, inputTypeOf(operand), model.target);
  }
  return {};
}

Value Interpreter::binaryFunction(const BuiltinCall &builtin) {
  const CallExpr &call = builtin.call;
  const ScalarType type = scalarType(call.getType());
  const auto operand = [&](unsigned index) {
    return lanes.convert(valueOf(call.getArg(index)), scalarType(call.getArg(index)->getType()), type);
  };
  const Value a = operand(0), b = operand(1);
  spend(1);
  if (builtin.name == "__umulhi") {
    // An assumed magic number divides by nothing in particular.
    if (a.from.has(P::Open) && !a.mayVary() ? b.mayVary() : b.from.has(P::Open) && !b.mayVary())
      return lanes.unknownFunctionOf({a, b}, type);
    constexpr ScalarType kWide{64, false, false};
    return lanes.apply(Op::Shr, lanes.apply(Op::Mul, a, b, kWide), constantValue(32), kWide);
  }
  const StringRef name = builtin.name;
  const Op op = name.contains("min")   ? Op::Min
                : name.contains("max") ? Op::Max
                : name.contains("mul") ? Op::Mul
                : name.contains("add") ? Op::Add
                                       : Op::Div;
  // Clamping to a bound that is not known changes nothing in an interior block.
  if (const Value &index = a.lanes ? a : b, &bound = a.lanes ? b : a;
      (op == Op::Min || op == Op::Max) && !type.isFloat && index.lanes && !bound.mayVary() && !isKnown(bound))
    return index;
  return lanes.apply(op, a, b, type);
}

Value Interpreter::unaryFunction(const BuiltinCall &builtin) {
  const ScalarType type = scalarType(builtin.call.getType());
  const Expr *argument = builtin.call.getArg(0);
  Value value = valueOf(argument);
  if (type.isFloat)
    value = lanes.convert(value, scalarType(argument->getType()), type);
  spend(1);
  if (!isKnown(value))
    return lanes.unknownFunctionOf(value, type);
  const StringRef name = builtin.name;
  const auto compute = [&](int64_t number) -> int64_t {
    const auto word = static_cast<uint32_t>(number);
    if (type.isFloat) {
      const double real = toReal(number);
      return fromReal(name.contains("abs")    ? std::abs(real)
                      : name.contains("ceil") ? std::ceil(real)
                                              : std::floor(real));
    }
    return llvm::StringSwitch<int64_t>(name)
        .Case("__popc", std::popcount(word))
        .Case("__popcll", std::popcount(static_cast<uint64_t>(number)))
        .Case("__ffs", word == 0 ? 0 : std::countr_zero(word) + 1)
        .Case("__clz", std::countl_zero(word))
        .Case("__brev", llvm::reverseBits(word))
        .Default(static_cast<int64_t>(llvm::AbsoluteValue(number)));
  };
  Provenance from{.knownBits = static_cast<uint8_t>(value.isConstant() ? 64 : 0)};
  from.dependOn(value.from);
  return lanes.generate(from, [&](unsigned lane) { return compute(value.at(lane)); });
}

Value Interpreter::passThrough(const BuiltinCall &builtin) {
  const Expr *argument = builtin.call.getArg(0);
  return argument->isGLValue() ? addressOf(argument) : valueOf(argument);
}

} // namespace warplint

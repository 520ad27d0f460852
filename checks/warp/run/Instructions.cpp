// Inline PTX: what the instructions do.
#include "checks/warp/run/Warp.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace warplint {
namespace {

/// Unset for floats and packed pairs. Predicates have no type in the list.
std::optional<ScalarType> integerTypeOf(const PtxInstruction &instruction, bool ofResult = false) {
  const std::vector<StringRef> types = instruction.types();
  if (types.empty())
    return kInt;
  const StringRef name = ofResult ? types.front() : types.back();
  uint8_t bits = 0;
  if (name.drop_front().getAsInteger(10, bits) || name.front() == 'f' || bits < 8 || bits > 64)
    return std::nullopt;
  return ScalarType{bits, name.front() == 's', false};
}

std::optional<Op> opNamed(StringRef name) {
  return llvm::StringSwitch<std::optional<Op>>(name)
      .Case("add", Op::Add)
      .Case("sub", Op::Sub)
      .Cases({"mul", "mad", "mul24", "mad24"}, Op::Mul)
      .Case("div", Op::Div)
      .Case("rem", Op::Rem)
      .Case("shl", Op::Shl)
      .Case("shr", Op::Shr)
      .Case("and", Op::And)
      .Case("or", Op::Or)
      .Case("xor", Op::Xor)
      .Case("min", Op::Min)
      .Case("max", Op::Max)
      .Cases({"lt", "lo"}, Op::Lt)
      .Cases({"le", "ls"}, Op::Le)
      .Cases({"gt", "hi"}, Op::Gt)
      .Cases({"ge", "hs"}, Op::Ge)
      .Case("eq", Op::Eq)
      .Case("ne", Op::Ne)
      .Default(std::nullopt);
}

} // namespace

std::optional<Assembly::Results> Assembly::compute(const PtxInstruction &instruction) {
  const StringRef family = instruction.family();
  const std::optional<ScalarType> type = integerTypeOf(instruction), wanted = integerTypeOf(instruction, true);
  if (instruction.operands.size() < 2 || instruction.operands.front().kind != PtxOperand::Kind::Name)
    return std::nullopt;
  if (family == "mov" || family == "cvta" || (family == "mapa" && !type))
    return Results{read(instruction, 1)};
  if (!type || !wanted || instruction.has("sat") || instruction.has("cc"))
    return std::nullopt;
  LaneArithmetic &lanes = warp.lanes;
  const auto input = [&](size_t index) { return lanes.convert(read(instruction, index), kLong, *type); };
  if (family == "cvt")
    return Results{lanes.convert(input(1), *type, *wanted)};
  if (family == "mapa")
    return Results{warp.builtins.addressInOtherBlock(input(1))};
  if (family == "neg" || (family == "not" && !instruction.has("pred")))
    return Results{lanes.apply(Op::Sub, constantValue(family == "neg" ? 0 : -1), input(1), *type)};
  if (family == "not")
    return Results{lanes.apply(Op::Eq, input(1), constantValue(0), kInt)};
  if (family == "bfe" && !type->isSigned) {
    const Value mask =
        lanes.apply(Op::Sub, lanes.apply(Op::Shl, constantValue(1), input(3), kLong), constantValue(1), kLong);
    return Results{lanes.apply(Op::And, lanes.apply(Op::Shr, input(1), input(2), *type), mask, *type)};
  }
  const std::optional<Op> op = opNamed(family);
  if (!op || instruction.has("hi"))
    return std::nullopt;
  const ScalarType width = instruction.has("wide") ? ScalarType{64, type->isSigned, false} : *type;
  const Value result = lanes.apply(*op, input(1), input(2), width);
  return Results{family.starts_with("mad") ? lanes.apply(Op::Add, result, read(instruction, 3), width) : result};
}

std::optional<Assembly::Results> Assembly::compare(const PtxInstruction &instruction) {
  LaneArithmetic &lanes = warp.lanes;
  if (instruction.family() == "selp") {
    const Value choice = read(instruction, 3);
    if (!choice.from.isExact())
      return std::nullopt;
    Value chosen = lanes.blend(lanes.nonZero(choice), read(instruction, 1), read(instruction, 2));
    chosen.from.dependOnChoice(choice.from);
    return Results{chosen};
  }
  const std::optional<ScalarType> type = integerTypeOf(instruction);
  const std::optional<Op> op = opNamed(StringRef(instruction.opcode).split('.').second.split('.').first);
  if (instruction.family() != "setp" || !type || !op || instruction.operands.size() != 3)
    return std::nullopt;
  const Value truth = lanes.apply(*op, lanes.convert(read(instruction, 1), kLong, *type),
                                  lanes.convert(read(instruction, 2), kLong, *type), *type);
  return Results{truth, lanes.apply(Op::Eq, truth, constantValue(0), kInt)};
}

std::optional<Assembly::Results> Assembly::exchange(const PtxInstruction &instruction) {
  using enum Intrinsic;
  const StringRef family = instruction.family();
  const Value everyLane{static_cast<int64_t>(warp.writer.active), nullptr, Provenance::warpWide()};
  const auto maskAt = [&](size_t index) { return instruction.has("sync") ? read(instruction, index) : everyLane; };
  if (family == "activemask")
    return Results{everyLane};
  if (family == "elect") {
    const Value leader{std::countr_zero(warp.writer.active), nullptr, Provenance::warpWide()};
    return Results{leader, warp.lanes.apply(Op::Eq, warp.builtins.laneIndex(), leader, kInt)};
  }
  if (family == "vote" || family == "redux" || (family == "match" && instruction.has("all"))) {
    const Intrinsic kind = family != "vote" || instruction.has("uni") ? Reduce
                           : instruction.has("ballot")                ? Ballot
                           : instruction.has("all")                   ? All
                                                                      : Any;
    return Results{warp.builtins.vote(*site, kind, maskAt(2), read(instruction, 1))};
  }
  if (family != "shfl")
    return std::nullopt;
  const Intrinsic kind = instruction.has("up")     ? ShuffleUp
                         : instruction.has("down") ? ShuffleDown
                         : instruction.has("bfly") ? ShuffleXor
                                                   : ShuffleIndex;
  // Bits 8 to 12 of the fourth operand mask the lane bits that a segment keeps.
  const int64_t width = 32 - (read(instruction, 3).number >> 8 & 31);
  const Value operand = read(instruction, 2);
  const Value result = warp.builtins.shuffle(*site, kind, maskAt(4), read(instruction, 1), operand, width);
  // The second result says which lanes had a source.
  return Results{result, warp.lanes.unknownFunctionOf(warp.builtins.laneIndex(), kInt)};
}

std::optional<Assembly::Results> Assembly::access(const PtxInstruction &instruction) {
  const StringRef family = instruction.family();
  llvm::SmallVector<Value, 2> addresses;
  for (const PtxOperand &operand : instruction.operands)
    if (operand.kind == PtxOperand::Kind::Address)
      addresses.push_back(read(operand));
  if (addresses.empty())
    return std::nullopt;
  const Value &address = addresses.front();
  if (family == "cp") {
    copyAsynchronously(instruction, addresses);
    return Results{};
  }
  if (family == "ldmatrix" || family == "stmatrix") {
    // Each matrix takes a 16-byte row from each of eight lanes.
    const unsigned matrices = instruction.has("x4") ? 4 : instruction.has("x2") ? 2 : 1;
    const llvm::SaveAndRestore rows(warp.writer.active, warp.writer.active & firstLanes(8 * matrices));
    warp.memory.requireAlignment(*site, family, address, 16);
    warp.memory.request(family == "ldmatrix" ? Event::Kind::Load : Event::Kind::Store, address, 16, *site);
    return Results{warp.lanes.dataAt(warp.builtins.laneIndex(), warp.writer.launched, kInt)};
  }
  if (family == "ld" || family == "ldu") {
    if (address.from.region == kLocalRegion)
      return std::nullopt;
    warp.memory.request(Event::Kind::Load, address, instruction.bytes(), *site);
    return Results{warp.memory.requestedData(address, kInt)};
  }
  if (family == "st") {
    warp.memory.request(Event::Kind::Store, address, instruction.bytes(), *site, read(instruction, 1));
    return Results{};
  }
  if (family != "atom" && family != "red")
    return std::nullopt;
  if (Access *made = warp.memory.request(Event::Kind::Atomic, address, instruction.bytes(), *site,
                                         read(instruction.operands.back())))
    made->isFloat = !integerTypeOf(instruction);
  return Results{warp.builtins.resultOfAtomic(address, kInt)};
}

void Assembly::copyAsynchronously(const PtxInstruction &instruction, llvm::ArrayRef<Value> addresses) {
  constexpr int64_t kBulkAlignment = 16, kTileAlignment = 128;
  if (instruction.has("bulk")) {
    // A third address is the barrier's, and a tensor's global address is in its map.
    for (const Value &address : addresses.take_front(2))
      if (!instruction.has("tensor"))
        warp.memory.requireAlignment(*site, "cp.async.bulk", address, kBulkAlignment);
      else if (warp.memory.isShared(address) && !instruction.has("prefetch"))
        warp.memory.requireAlignment(*site, "a TMA copy", address, kTileAlignment);
    return;
  }
  const Value size = read(instruction, 2), given = read(instruction, 3);
  if (addresses.size() != 2 || !size.isConstant() || size.number <= 0)
    return;
  warp.memory.request(Event::Kind::Store, addresses[0], size.number, *site);
  warp.memory.requireAlignment(*site, "cp.async", addresses[0], size.number);
  // A lane that is given no bytes only fills its part with zeros.
  const bool isCut =
      instruction.operands.size() > 3 && given.from.isExact() && operandNamed(instruction.operands[3].name);
  const llvm::SaveAndRestore readers(warp.writer.active,
                                     warp.writer.active & (isCut ? warp.lanes.nonZero(given) : ~LaneMask{0}));
  if (warp.memory.request(Event::Kind::Load, addresses[1], size.number, *site))
    warp.memory.requireAlignment(*site, "cp.async", addresses[1], size.number);
}

std::optional<Assembly::Results> Assembly::synchronise(const PtxInstruction &instruction) {
  const StringRef family = instruction.family();
  if (!llvm::is_contained({"bar", "barrier", "mbarrier", "fence", "membar"}, family))
    return std::nullopt;
  const bool isOfWholeBlock = instruction.has("cluster") ? instruction.has("wait")
                                                         : instruction.has("sync") && instruction.operands.size() == 1;
  if (family.starts_with("bar") && isOfWholeBlock && !instruction.has("warp"))
    warp.builtins.recordBarrier(*site);
  else
    warp.builtins.recordFence();
  // A wait is over at its first try.
  if (instruction.has("try_wait") || instruction.has("test_wait"))
    return Results{constantValue(1)};
  const bool hasResult = instruction.has("red") || (family == "mbarrier" && instruction.has("arrive"));
  return hasResult ? Results{{.number = 1, .from = Provenance::uniformData()}} : Results{};
}

std::string Assembly::nameOf(const PtxInstruction &instruction) {
  if (instruction.family() != "tcgen05" || !instruction.has("mma"))
    return instruction.opcode;
  // The descriptor holds N / 8 from bit 17 and M / 16 from bit 24. One that is not known is taken as the least shape.
  const Value descriptor = read(instruction, instruction.has("sp") ? 4 : 3);
  const int64_t bits = descriptor.from.isExact() ? descriptor.number : 0;
  const int64_t depth = instruction.has("kind::f16") ? 16 : instruction.has("kind::tf32") ? 8 : 32;
  return llvm::formatv("{0}.m{1}n{2}k{3}", instruction.opcode, std::max<int64_t>((bits >> 24 & 31) * 16, 64),
                       std::max<int64_t>((bits >> 17 & 63) * 8, 8), depth);
}

} // namespace warplint

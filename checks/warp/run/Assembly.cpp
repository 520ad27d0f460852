// Inline PTX: statements, operands, registers and predicates.
#include "checks/warp/run/Warp.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace warplint {

using Kind = PtxOperand::Kind;

Value *Assembly::operandNamed(StringRef name) {
  int index = 0;
  if (name.getAsInteger(10, index))
    index = name.empty() ? -1 : statement->getNamedOperand(name);
  return index >= 0 && index < std::ssize(operands) ? &operands[index] : nullptr;
}

std::optional<Value> Assembly::readSpecial(StringRef name) {
  const auto [whole, axis] = name.split('.');
  const std::optional<IndexVariable> index = llvm::StringSwitch<std::optional<IndexVariable>>(whole)
                                                 .Case("tid", IndexVariable::Thread)
                                                 .Case("ctaid", IndexVariable::Block)
                                                 .Case("ntid", IndexVariable::BlockSize)
                                                 .Case("nctaid", IndexVariable::GridSize)
                                                 .Case("cluster_nctaid", IndexVariable::ClusterSize)
                                                 .Default(std::nullopt);
  if (index && axis.size() == 1)
    return warp.memory.load(warp.memory.offsetBy(warp.variables.addressOfIndex(*index), int64_t{4} * (axis[0] - 'x')),
                            warp.ast.UnsignedIntTy, {*site});
  if (name == "laneid")
    return warp.builtins.laneIndex();
  if (name == "warpid")
    return Value{warp.writer.trace.warp, nullptr, Provenance::warpWide()};
  if (name == "WARP_SZ")
    return constantValue(warp.lanes.width);
  if (name.consume_front("lanemask_"))
    return warp.lanes.generate(Provenance::laneIndex().derived(), [&](unsigned lane) {
      const LaneMask below = firstLanes(lane), own = LaneMask{1} << lane;
      const LaneMask others = name.starts_with("l") ? below : name.starts_with("g") ? ~below & ~own : 0;
      return static_cast<uint32_t>(others | (name.contains('e') ? own : 0));
    });
  const bool isUniform =
      llvm::any_of(std::array{"cluster", "ncluster", "smid", "nsmid", "clock", "globaltimer", "envreg"},
                   [&](StringRef prefix) { return name.starts_with(prefix); });
  return isUniform ? std::optional(Value{.from = Provenance::guessed()}) : std::nullopt;
}

Value Assembly::read(const PtxOperand &operand) {
  if (operand.kind == Kind::Number)
    return constantValue(operand.number);
  if (operand.kind == Kind::List)
    return warp.lanes.unknownFunctionOf(
        llvm::map_to_vector(operand.parts, [&](const PtxOperand &part) { return read(part); }), kInt);
  if (operand.kind == Kind::Address)
    return read(operand.parts.front());
  if (operand.kind == Kind::Binary) {
    const Op op = llvm::StringSwitch<Op>(operand.operation)
                      .Case("+", Op::Add)
                      .Case("-", Op::Sub)
                      .Case("*", Op::Mul)
                      .Case("/", Op::Div)
                      .Case("%", Op::Rem)
                      .Case("<<", Op::Shl)
                      .Case(">>", Op::Shr)
                      .Case("&", Op::And)
                      .Case("|", Op::Or)
                      .Default(Op::Xor);
    return warp.lanes.apply(op, read(operand.parts[0]), read(operand.parts[1]), kLong);
  }
  const Value *own = operandNamed(operand.name);
  const auto known = registers.find(operand.name);
  const Value value = own                        ? *own
                      : known != registers.end() ? known->second
                                                 : readSpecial(operand.name).value_or(opaqueValue());
  return operand.isNegated ? warp.lanes.apply(Op::Eq, value, constantValue(0), kInt) : value;
}

Value Assembly::read(const PtxInstruction &instruction, size_t index) {
  return index < instruction.operands.size() ? read(instruction.operands[index]) : opaqueValue();
}

void Assembly::write(const PtxOperand &operand, const Value &value, LaneMask lanes) {
  if (operand.kind != Kind::Name)
    return;
  Value *own = operandNamed(operand.name);
  Value &target = own ? *own : registers.try_emplace(operand.name, opaqueValue()).first->second;
  // What an idle lane had is of no use unless it was set.
  target = lanes == warp.writer.active || target.from.isOpaque() ? value : warp.lanes.blend(lanes, value, target);
}

void Assembly::execute(const PtxInstruction &instruction) {
  const Value guard = instruction.guard ? read(*instruction.guard) : constantValue(1);
  const LaneMask lanes = guard.from.isExact() ? warp.lanes.nonZero(guard) & warp.writer.active : warp.writer.active;
  warp.writer.add({.kind = Event::Kind::Instruction, .site = warp.stack.siteOf(Site::Kind::Fragment, *site, *site)},
                  &Trace::instructions, {.name = nameOf(instruction)});
  if (lanes == 0)
    return;
  if (instruction.family() == "bra") {
    warp.writer.isUncertain = true;
    return;
  }

  std::optional<Results> results;
  {
    const llvm::SaveAndRestore narrowed(warp.writer.active, lanes);
    const llvm::SaveAndRestore doubt(warp.writer.isUncertain,
                                     warp.writer.isUncertain || (!guard.from.isExact() && guard.mayVary()));
    for (const auto run :
         {&Assembly::compute, &Assembly::compare, &Assembly::exchange, &Assembly::access, &Assembly::synchronise})
      results = results ? results : (this->*run)(instruction);
  }
  if (instruction.operands.empty())
    return;
  if (!results) {
    const auto inputs = llvm::map_to_vector(llvm::drop_begin(instruction.operands),
                                            [&](const PtxOperand &input) { return read(input); });
    results = Results{warp.lanes.unknownFunctionOf(inputs, kInt)};
    warp.writer.noteDoubt(Doubt::Assembly, results->front(), inputs);
  }
  const PtxOperand &first = instruction.operands.front();
  for (const auto [index, target] : llvm::enumerate(first.kind == Kind::List ? llvm::ArrayRef(first.parts) : first))
    if (!results->empty()) {
      Value value = (*results)[std::min(index, results->size() - 1)];
      if (!guard.from.isExact())
        value.from.dependOnControl(guard.from);
      write(target, value, lanes);
    }
}

void Assembly::executeAssembly(const GCCAsmStmt &assembly) {
  // An operand may call a function that holds assembly too.
  llvm::SmallVector<Value> values(assembly.getNumOutputs(), opaqueValue()), outputs;
  for (const Expr *input : assembly.inputs()) {
    llvm::SmallVector<Value, 1> scalars;
    warp.expressions.collectInputs(input, scalars);
    values.push_back(scalars.empty() ? opaqueValue() : scalars.back());
  }
  for (const auto [index, output] : llvm::enumerate(assembly.outputs())) {
    outputs.push_back(warp.expressions.addressOf(output));
    if (assembly.isOutputPlusConstraint(index))
      values[index] = warp.memory.load(outputs.back(), output->getType(), {*output});
  }

  statement = &assembly;
  site = assembly.getAsmStringExpr();
  operands = std::move(values);
  {
    const llvm::SaveAndRestore doubt(warp.writer.isUncertain);
    for (const PtxInstruction &instruction : warp.model.instructionsOf(assembly))
      execute(instruction);
  }
  for (const auto [address, output, value] : llvm::zip(outputs, assembly.outputs(), operands)) {
    const ScalarType type = warp.model.scalarType(output->getType());
    warp.memory.fill(address, output->getType(),
                     type.isFloat ? warp.lanes.unknownFunctionOf(value, type) : warp.lanes.convert(value, kLong, type),
                     *output);
  }
}

} // namespace warplint

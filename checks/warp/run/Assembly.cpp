// Inline PTX: lane numbers, barriers and the instructions that touch memory. Other outputs are not understood.
#include "checks/warp/run/Warp.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// The bytes that `ld.global.v4.f32` and its like move for each thread.
unsigned widthOf(StringRef opcode) {
  unsigned count = 1, bits = 32;
  for (StringRef part : llvm::split(opcode, '.'))
    if (unsigned number = 0; part.size() > 1 && !part.drop_front().getAsInteger(10, number)) {
      if (part.front() == 'v')
        count = number;
      else if (StringRef("bufs").contains(part.front()))
        bits = number;
    }
  return count * bits / 8;
}

} // namespace

Value Assembly::valueOfOperand(StringRef text, llvm::ArrayRef<Value> operands) {
  Value sum = constantValue(0);
  for (StringRef term : llvm::split(text, '+')) {
    term = term.trim();
    const bool isOperand = term.consume_front("%");
    uint64_t number = 0;
    if (term.consumeInteger(10, number) || (isOperand && number >= operands.size()))
      return opaqueValue();
    sum = warp.lanes.apply(Op::Add, sum, isOperand ? operands[number] : constantValue(static_cast<int64_t>(number)),
                           kLong);
  }
  return sum;
}

std::optional<Value> Assembly::executeInstruction(StringRef instruction, const GCCAsmStmt &assembly,
                                                  llvm::ArrayRef<Value> operands) {
  const Expr &site = *assembly.getAsmStringExpr();
  const llvm::SaveAndRestore doubt(warp.writer.isUncertain, warp.writer.isUncertain || instruction.starts_with("@"));
  if (instruction.starts_with("@"))
    instruction = instruction.drop_until(llvm::isSpace).ltrim();
  const StringRef opcode = instruction.take_until(llvm::isSpace);
  llvm::SmallVector<Value, 2> addresses;
  for (const StringRef bracketed : llvm::drop_begin(llvm::split(instruction, '[')))
    addresses.push_back(valueOfOperand(bracketed.split(']').first, operands));
  if (!opcode.empty())
    warp.writer.add({.kind = Event::Kind::Instruction, .site = warp.stack.siteOf(Site::Kind::Fragment, site, site)},
                    &Trace::instructions, {.name = opcode.str()});
  if (instruction.contains("%laneid"))
    return warp.builtins.laneIndex();
  if (instruction.contains("%%") || opcode.starts_with("shfl") || opcode.starts_with("elect") ||
      opcode.starts_with("atom"))
    return opaqueValue();
  if (opcode.starts_with("cvta") && assembly.getNumInputs() > 0)
    return operands[assembly.getNumOutputs()];
  if ((opcode.starts_with("ldmatrix") || opcode.starts_with("stmatrix")) && addresses.size() == 1) {
    // Each matrix takes a 16-byte row from each of eight lanes.
    const unsigned matrices = opcode.contains(".x4") ? 4 : opcode.contains(".x2") ? 2 : 1;
    const llvm::SaveAndRestore rows(warp.writer.active, warp.writer.active & firstLanes(8 * matrices));
    warp.memory.requireAlignment(site, opcode.take_front(8), addresses[0], 16);
    warp.memory.request(opcode.starts_with("ld") ? Event::Kind::Load : Event::Kind::Store, addresses[0], 16, site);
    return warp.lanes.dataAt(warp.builtins.laneIndex(), warp.writer.launched, kInt);
  }
  if ((opcode.starts_with("ld.") || opcode.starts_with("st.")) && addresses.size() == 1) {
    warp.memory.request(opcode.starts_with("ld") ? Event::Kind::Load : Event::Kind::Store, addresses[0],
                        widthOf(opcode), site);
    return warp.memory.requestedData(addresses[0], kInt);
  }
  if ((opcode.starts_with("cp.async.ca") || opcode.starts_with("cp.async.cg")) && addresses.size() == 2) {
    const auto width =
        static_cast<unsigned>(valueOfOperand(instruction.rsplit(']').second.ltrim(", "), operands).number);
    warp.memory.request(Event::Kind::Store, addresses[0], width, site);
    warp.memory.request(Event::Kind::Load, addresses[1], width, site);
    for (const Value &address : addresses)
      warp.memory.requireAlignment(site, "cp.async", address, width);
  } else if (opcode.starts_with("cp.async.bulk")) {
    recordBulkCopy(site, opcode, addresses);
  } else if ((opcode == "bar.sync" || opcode == "barrier.sync") && !instruction.contains(',')) {
    warp.builtins.recordBarrier(site);
  }
  return std::nullopt;
}

void Assembly::recordBulkCopy(const Expr &site, StringRef opcode, llvm::ArrayRef<Value> addresses) {
  constexpr int64_t kBulkAlignment = 16, kTileAlignment = 128;
  // A third address is the barrier's, and a tensor's global address is in its map.
  for (const Value &address : addresses.take_front(2))
    if (!opcode.contains(".tensor"))
      warp.memory.requireAlignment(site, "cp.async.bulk", address, kBulkAlignment);
    else if (warp.memory.isShared(address) && !opcode.contains("prefetch"))
      warp.memory.requireAlignment(site, "a TMA copy", address, kTileAlignment);
}

void Assembly::executeAssembly(const GCCAsmStmt &assembly) {
  // Operands are numbered through the outputs and then the inputs.
  llvm::SmallVector<Value> inputs, operands(assembly.getNumOutputs(), opaqueValue());
  for (const Expr *input : assembly.inputs()) {
    warp.expressions.collectInputs(input, inputs);
    operands.push_back(inputs.empty() ? opaqueValue() : inputs.back());
  }
  llvm::SmallVector<Value> outputs;
  for (const auto [index, output] : llvm::enumerate(assembly.outputs())) {
    outputs.push_back(warp.expressions.addressOf(output));
    if (assembly.isOutputPlusConstraint(index))
      inputs.push_back(operands[index] = warp.memory.load(outputs.back(), output->getType(), {*output}));
  }
  std::optional<Value> result;
  for (const std::string text = assembly.getAsmString(); const StringRef instruction : llvm::split(text, ';'))
    if (const std::optional<Value> value = executeInstruction(instruction.ltrim(" \t\n{}"), assembly, operands))
      result = value;
  if (!outputs.empty())
    warp.writer.noteDoubt(Doubt::Assembly, result.value_or(warp.lanes.unknownFunctionOf(inputs, kInt)), inputs);
  for (const auto [address, output] : llvm::zip(outputs, assembly.outputs()))
    warp.memory.fill(address, output->getType(),
                     result ? *result : warp.lanes.unknownFunctionOf(inputs, warp.model.scalarType(output->getType())),
                     *output);
}

} // namespace warplint

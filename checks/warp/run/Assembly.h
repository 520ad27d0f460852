// Inline PTX, instruction by instruction.
//
// Guarantees: an instruction that is not known spoils only what it writes.
// Assumes: a branch is a loop that waits, or skips code for lanes that are not known.
#pragma once

#include "checks/launch/Language.h"
#include "checks/target/Ptx.h"
#include "checks/warp/value/Value.h"

#include <clang/AST/Stmt.h>
#include <llvm/ADT/StringMap.h>

namespace warplint {

struct Warp;

class Assembly {
public:
  explicit Assembly(Warp &warp) : warp(warp) {}

  void executeAssembly(const clang::GCCAsmStmt &assembly);

private:
  using Results = llvm::SmallVector<Value, 2>;

  void execute(const PtxInstruction &instruction);
  /// Each gives what goes into the first operand's registers; unset for an instruction of another kind.
  std::optional<Results> compute(const PtxInstruction &instruction);
  std::optional<Results> compare(const PtxInstruction &instruction);
  std::optional<Results> exchange(const PtxInstruction &instruction);
  std::optional<Results> access(const PtxInstruction &instruction);
  std::optional<Results> synchronise(const PtxInstruction &instruction);
  void copyAsynchronously(const PtxInstruction &instruction, llvm::ArrayRef<Value> addresses);
  /// The opcode, with the shape that a `tcgen05.mma` has in its descriptor.
  std::string nameOf(const PtxInstruction &instruction);

  Value read(const PtxOperand &operand);
  Value read(const PtxInstruction &instruction, size_t index);
  std::optional<Value> readSpecial(llvm::StringRef name);
  void write(const PtxOperand &operand, const Value &value, LaneMask lanes);
  /// Null for a name that is no operand of the statement.
  Value *operandNamed(llvm::StringRef name);

  Warp &warp;
  const clang::GCCAsmStmt *statement = nullptr;
  const clang::Expr *site = nullptr;
  /// Numbered through the outputs and then the inputs.
  llvm::SmallVector<Value> operands;
  /// One statement may declare what a later one uses.
  llvm::StringMap<Value> registers;
};

} // namespace warplint

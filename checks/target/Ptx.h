// The text of an inline PTX statement, as instructions.
//
// Guarantees: any text gives a result; labels, declarations, scopes and comments are passed over.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint {

struct PtxOperand {
  enum class Kind : uint8_t { Name, Number, Binary, Address, List };

  Kind kind = Kind::Name;
  /// A register, a special register or an operand of the statement, with no percent sign.
  std::string name;
  int64_t number = 0;
  bool isNegated = false;
  /// The operator of a `Binary`, as it is written.
  std::string operation;
  /// The two sides of that; the one expression of an address; the elements of `{a, b}` and `a|b`.
  std::vector<PtxOperand> parts;
};

struct PtxInstruction {
  /// The opcode up to its first dot.
  llvm::StringRef family() const { return llvm::StringRef(opcode).split('.').first; }
  bool has(llvm::StringRef modifier) const;
  /// The modifiers that name a type, such as `u32` and `f16`.
  std::vector<llvm::StringRef> types() const;
  /// What a load or a store moves for each thread.
  unsigned bytes() const;

  std::optional<PtxOperand> guard;
  std::string opcode;
  std::vector<PtxOperand> operands;
};

std::vector<PtxInstruction> parsePtx(llvm::StringRef text);

} // namespace warplint

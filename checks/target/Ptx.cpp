#include "checks/target/Ptx.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

using llvm::StringRef;

namespace warplint {
namespace {

using Kind = PtxOperand::Kind;

bool isNameLetter(char c) { return llvm::isAlnum(c) || StringRef("_$.%=").contains(c); }

class PtxParser {
public:
  explicit PtxParser(StringRef text) : rest(text) {}

  std::vector<PtxInstruction> run() {
    std::vector<PtxInstruction> instructions;
    while (skipBlanks()) {
      PtxInstruction instruction;
      if (take("@"))
        instruction.guard = readTerm();
      const StringRef word = readOpcode();
      if (word.empty()) {
        rest = rest.substr(1);
      } else if (word.starts_with(".")) {
        rest = rest.split(';').second;
      } else if (!take(":") && llvm::isAlpha(word.front())) {
        instruction.opcode = word;
        instruction.operands = readOperands();
        instructions.push_back(std::move(instruction));
      }
    }
    return instructions;
  }

private:
  /// Returns whether any text is left.
  bool skipBlanks() {
    for (rest = rest.ltrim(); rest.starts_with("//") || rest.starts_with("/*"); rest = rest.ltrim())
      rest = rest.split(rest.starts_with("//") ? "\n" : "*/").second;
    return !rest.empty();
  }

  bool take(StringRef text) { return skipBlanks() && rest.consume_front(text); }

  StringRef readName() {
    skipBlanks();
    const StringRef name = rest.take_while(isNameLetter);
    rest = rest.substr(name.size());
    return name;
  }

  StringRef readOpcode() {
    const StringRef first = readName();
    while (rest.consume_front("::"))
      readName();
    return {first.begin(), static_cast<size_t>(rest.begin() - first.begin())};
  }

  std::vector<PtxOperand> readOperands() {
    std::vector<PtxOperand> operands;
    while (skipBlanks() && !StringRef(";}]").contains(rest.front()) && (operands.empty() || take(",")))
      operands.push_back(readOperand());
    return operands;
  }

  PtxOperand readOperand() {
    const bool isList = depth < kDeepest && take("{");
    if (isList || (depth < kDeepest && take("["))) {
      ++depth;
      PtxOperand group{.kind = isList ? Kind::List : Kind::Address, .parts = readOperands()};
      --depth;
      take(isList ? "}" : "]");
      // What follows a tensor map in the brackets are coordinates.
      group.parts.resize(isList ? group.parts.size() : 1);
      return group;
    }
    PtxOperand first = readExpression(0);
    return take("|") ? PtxOperand{.kind = Kind::List, .parts = {first, readTerm()}} : first;
  }

  /// Offsets and immediates are constant expressions, with C's precedence. Outside brackets, `|` parts two results.
  PtxOperand readExpression(size_t level) {
    static const std::vector<std::vector<StringRef>> kLevels{{"|"},        {"^"},      {"&"},
                                                             {"<<", ">>"}, {"+", "-"}, {"*", "/", "% "}};
    constexpr unsigned kMostOperators = 64;
    if (level == kLevels.size())
      return readTerm();
    PtxOperand left = readExpression(level + 1);
    for (unsigned count = 0; count < kMostOperators && (level > 0 || depth > 0); ++count) {
      const auto sign = llvm::find_if(kLevels[level], [&](StringRef own) { return take(own); });
      if (sign == kLevels[level].end())
        break;
      left = {.kind = Kind::Binary,
              .operation = sign->rtrim().str(),
              .parts = {std::move(left), readExpression(level + 1)}};
    }
    return left;
  }

  PtxOperand readTerm() {
    if (depth < kDeepest && skipBlanks() && StringRef("(-~").contains(rest.front())) {
      const llvm::SaveAndRestore deeper(depth, depth + 1);
      if (take("(")) {
        PtxOperand inner = readExpression(0);
        take(")");
        return inner;
      }
      const PtxOperand from{.kind = Kind::Number, .number = take("~") ? -1 : (take("-"), 0)}, term = readTerm();
      if (term.kind == Kind::Number)
        return {.kind = Kind::Number, .number = static_cast<int64_t>(static_cast<uint64_t>(from.number) - term.number)};
      return {.kind = Kind::Binary, .operation = "-", .parts = {from, term}};
    }
    const bool isNegated = take("!");
    if (take("%[")) {
      const StringRef name = readName();
      take("]");
      return {.name = name.str(), .isNegated = isNegated};
    }
    const StringRef word = readName();
    if (uint64_t number = 0; !word.rtrim('U').getAsInteger(0, number))
      return {.kind = Kind::Number, .number = static_cast<int64_t>(isNegated ? number == 0 : number)};
    return {.name = word.ltrim('%').str(), .isNegated = isNegated};
  }

  static constexpr unsigned kDeepest = 8;
  StringRef rest;
  unsigned depth = 0;
};

} // namespace

bool PtxInstruction::has(StringRef modifier) const { return llvm::is_contained(llvm::split(opcode, '.'), modifier); }

std::vector<StringRef> PtxInstruction::types() const {
  std::vector<StringRef> found;
  for (const StringRef part : llvm::split(opcode, '.'))
    if (const StringRef size = part.ltrim("bfsu"); !size.empty() && size != part && llvm::isDigit(size.front()))
      found.push_back(part);
  return found;
}

unsigned PtxInstruction::bytes() const {
  unsigned bits = 32;
  if (const std::vector<StringRef> named = types(); !named.empty() && !named.back().ends_with("x2"))
    llvm::to_integer(named.back().ltrim("bfsu"), bits, 10);
  return bits / 8 * (has("v8") ? 8 : has("v4") ? 4 : has("v2") ? 2 : 1);
}

std::vector<PtxInstruction> parsePtx(StringRef text) { return PtxParser(text).run(); }

} // namespace warplint

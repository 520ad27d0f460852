// The pure functions of CUDA's and C's libraries.
#pragma once

#include "checks/verify/code/Numbers.h"

#include <optional>

namespace warplint::verify {

/// All are of `type`, and none is poison.
struct Operands {
  Value a, b, c;
  Scalar type;
};

struct Function {
  llvm::StringLiteral name;
  unsigned arity;
  /// Null for a function that is known only by its values: it gives the same residue for the same operands.
  Value (*exact)(const Operands &);
  double (*rounded)(double, double) = nullptr;
};

/// Names have no prefix or suffix for a type: `exp` stands for `expf` and `hexp` too.
std::optional<uint8_t> functionNamed(llvm::StringRef name, bool takesReals);
const Function &functionAt(uint8_t index);
Value apply(uint8_t index, const Operands &operands);

} // namespace warplint::verify

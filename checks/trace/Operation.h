// The kinds of arithmetic that cost differently.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace warplint {

enum class Operation : uint8_t {
  /// A sum, a difference, a shift or a bitwise operation.
  Add,
  Multiply,
  Compare,
  Divide,
  DivideByConstant,
  DivideByPowerOfTwo,
  /// Adds an index that differs by lane to a pointer.
  Address,
  /// Between a `double` and something narrower.
  Narrow,
  /// One instruction, as `min` and `fabsf` are.
  Simple,
  /// The same, for a product and for a fused multiply-add.
  SimpleProduct,
  FusedProduct,
  /// One special-function instruction, as `__sinf` is.
  Approximate,
  // The math library's functions, by their length.
  Power,
  Tangent,
  Transcendental,
  CubeRoot,
  Exponential,
  SquareRoot,
  ReciprocalRoot,
};

/// What an operation works on. `Uniform` is an integer that is the same in every lane.
enum class Operands : uint8_t { Uniform, Integer, Float, Double };

/// For the functions of C's math library, and their `f` and `__` forms. Any other is `Simple`.
Operation operationOfFunction(llvm::StringRef name);

} // namespace warplint

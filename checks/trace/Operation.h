// The kinds of arithmetic that cost differently.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace warplint {

enum class Operation : uint8_t {
  /// A sum or a difference; the same of an index and a constant; a shift; `&`, `|` or `^`.
  Add,
  Offset,
  Shift,
  Bitwise,
  Multiply,
  Compare,
  Divide,
  /// The same routine, for floats whose divisor is the same for the whole launch.
  DivideBySteady,
  /// Of integers: a divisor's reciprocal, which all divisions by it share; and a division in 64 bits, which has none.
  Reciprocal,
  DivideLong,
  DivideByConstant,
  DivideByPowerOfTwo,
  /// Adds an index that differs by lane to a pointer.
  Address,
  /// From a `double` to something narrower, and any other conversion that takes an instruction.
  Narrow,
  Convert,
  /// From an integer to a `float`; a float to a whole number, as a cast or `floorf` makes it; and `__popc` or `__clz`.
  FromInteger,
  Round,
  CountBits,
  /// `min`, `max` or `?:`.
  Select,
  /// One instruction, as `fabsf` is.
  Simple,
  /// The same, for a product and for a fused multiply-add.
  SimpleProduct,
  FusedProduct,
  /// One special-function instruction, as `__sinf` is.
  Approximate,
  // The math library's functions, by their length.
  Power,
  /// The same routine, where the exponent is a small integer, a loop's counter or half an integer, or the base is
  /// known.
  SmallPower,
  RunningPower,
  RootPower,
  PowerOfConstant,
  Trigonometric,
  Logarithm,
  Hyperbolic,
  Exponential,
  SquareRoot,
  ReciprocalRoot,
};

constexpr bool isDivision(Operation operation) {
  return operation == Operation::Divide || operation == Operation::DivideBySteady;
}

constexpr bool isOfBits(Operation operation) {
  return operation == Operation::Shift || operation == Operation::Bitwise;
}

constexpr bool isPower(Operation operation) {
  return operation >= Operation::Power && operation <= Operation::PowerOfConstant;
}

/// What an operation works on. `Uniform` is an integer that is the same in every lane, and `Long` any other of 64 bits.
enum class Operands : uint8_t { Uniform, Integer, Long, Float, Double };

/// For the functions of C's math library, and their `f` and `__` forms. Any other is `Simple`.
Operation operationOfFunction(llvm::StringRef name);

} // namespace warplint

// Whether code that conditional directives left out could make a function mean something else.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// From the least to the most.
enum class Dependence : uint8_t {
  None,
  /// Other macros give it only other numbers, or other arithmetic types.
  Numbers,
  /// A disabled part of it names one of its integers, pointers or arrays, or one elsewhere defines a name that it uses.
  Code,
};

Dependence dependenceOnDisabledCode(const clang::FunctionDecl &function, const Surroundings &surroundings);

/// For an edit that rests on the function's numbers too.
inline bool dependsOnDisabledCode(const clang::FunctionDecl &function, const Surroundings &surroundings) {
  return dependenceOnDisabledCode(function, surroundings) != Dependence::None;
}

} // namespace warplint

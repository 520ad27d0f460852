// Whether a build with other macros could make a function, or a launch, mean something else.
#pragma once

#include "checks/transform/Surroundings.h"

namespace warplint {

/// From the least to the most.
enum class BuildDependence : uint8_t {
  None,
  /// It uses a macro that a build may set with `-D`.
  Settable,
  /// A disabled arm gives it only other numbers, or other arithmetic types.
  Numbers,
  /// A disabled part of it, or an argument that a macro drops, names one of its integers, pointers or arrays; or a
  /// disabled arm elsewhere defines a name that it uses.
  Code,
};

/// Of the function's body, or of a `part` of it.
BuildDependence dependenceOnDisabledCode(const clang::FunctionDecl &function, const Surroundings &surroundings,
                                         const clang::Stmt *part = nullptr);

/// Whether a host expression in `caller` has its value in every build.
bool isSameInEveryBuild(const clang::Expr &expr, const clang::FunctionDecl &caller, const Surroundings &surroundings);

} // namespace warplint

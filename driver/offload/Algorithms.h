#pragma once

#include "checks/ast/ParsedUnit.h"

#include <clang/AST/Attr.h>

namespace warplint {

/// Makes each call that has Thrust or CUB run a function of the user's on the device call its namesake in
/// `warplint/algorithms.h`, whose launch can be read. The library's own iterators stay.
void redirectAlgorithms(ParsedUnit &unit);

/// The `__device__` of the call operator, if the argument is a function object of the user's; else null.
const clang::CUDADeviceAttr *deviceMarkOf(const clang::Expr *argument);

} // namespace warplint

// What every fix must know before it is offered: the launches, and the code that this parse did not see.
#pragma once

#include "checks/ast/Bounds.h"
#include "checks/core/Check.h"

namespace warplint {

/// The variant's block, with 0 for each dimension that is not known.
Dim3 blockOf(const Variant &variant, const KernelView &view);

/// Whether other macros could make the function mean something else: a disabled part of it names one of its integers,
/// pointers or arrays, or a disabled part elsewhere defines a name that it uses.
bool dependsOnDisabledCode(const clang::FunctionDecl &function, const Surroundings &surroundings);

/// Whether a unit that this parse knows nothing of could run the function with other template arguments or callers.
bool isSharedWithOtherUnits(const clang::FunctionDecl &function);

} // namespace warplint

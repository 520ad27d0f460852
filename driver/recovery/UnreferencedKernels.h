#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/finding/UnitResult.h"

namespace warplint {

/// Marks the kernels of a source file that no live code in the unit names, not even disabled code, while others are
/// launched. `definitions` are the unit's kernels.
void markUnreferenced(llvm::MutableArrayRef<KernelResult> kernels,
                      llvm::ArrayRef<const clang::FunctionDecl *> definitions, const ParsedUnit &unit);

} // namespace warplint

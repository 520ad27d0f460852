// Edits of the grid and the block between a launch's chevrons.
#pragma once

#include "checks/ast/Edits.h"
#include "checks/transform/Extents.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {

/// Returns whether it changed the arguments of a function that makes the grid.
bool editLaunch(const clang::CUDAKernelCallExpr &launch, llvm::ArrayRef<Relaunch> relaunches, Editor &editor);

/// How tightly an expression holds together, where `text` spells it.
Size::Binding bindingOf(const clang::Expr &expr, llvm::StringRef text);

} // namespace warplint

// Edits of the grid and the block between a launch's chevrons.
#pragma once

#include "checks/ast/Edits.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {

void changeLaunch(const clang::CUDAKernelCallExpr &launch, const LaunchChange &change, Editor &editor);

/// Whether its grid is spelled as `changeLaunch` leaves it. A recording from before that edit still asks for it.
bool hasGridFactors(const clang::CUDAKernelCallExpr &launch, const LaunchChange &change, Editor editor);

/// Gives it just enough blocks along x for a thread each of `count`.
void fitGrid(const clang::CUDAKernelCallExpr &launch, const clang::Expr &count, Editor &editor);

} // namespace warplint

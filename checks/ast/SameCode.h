#pragma once

#include <clang/AST/Expr.h>

namespace warplint {

/// Whether they are written alike, but for parentheses and implicit conversions around them.
bool isSameCode(const clang::Expr &a, const clang::Expr &b, const clang::ASTContext &ast);

} // namespace warplint

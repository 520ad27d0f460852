#include "checks/ast/SameCode.h"

namespace warplint {
using namespace clang;

bool isSameCode(const Expr &a, const Expr &b, const ASTContext &ast) {
  llvm::FoldingSetNodeID first, second;
  a.IgnoreParenImpCasts()->Profile(first, ast, /*Canonical=*/true);
  b.IgnoreParenImpCasts()->Profile(second, ast, /*Canonical=*/true);
  return first == second;
}

} // namespace warplint

#include "checks/analysis/UnknownTypes.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

using namespace clang;

namespace warplint {

bool keepsUnknownTypeInMemory(const FunctionDecl &kernel) {
  const ASTContext &ast = kernel.getASTContext();
  llvm::DenseSet<const Type *> elements;
  for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
    forEachStmt(isUserCode(function->getLocation(), ast) ? function->getBody() : nullptr, [&](const Stmt &stmt) {
      if (const auto *expr = dyn_cast<Expr>(&stmt);
          expr && !isa<CXXThisExpr>(expr) && !expr->getType().isNull() && expr->getType()->isPointerType())
        elements.insert(expr->getType()->getPointeeType().getCanonicalType().getTypePtr());
    });
  return llvm::any_of(elements, [&](const Type *element) {
    return llvm::any_of(leavesOf(QualType(element, 0), ast),
                        [](const Leaf &leaf) { return leaf.path.ends_with(".__unknown"); });
  });
}

bool hasOpaqueAddress(const Exploration &exploration) {
  return llvm::any_of(exploration.plainRuns().front().accesses,
                      [](const auto &access) { return !access.second.from.isUnderstood(); });
}

} // namespace warplint

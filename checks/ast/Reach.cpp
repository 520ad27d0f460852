#include "checks/ast/Reach.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {
using namespace clang;

Reach::Reach(const FunctionDecl &root) {
  const auto add = [&](const FunctionDecl *function) {
    functions.insert(function->getDefinition() ? function->getDefinition() : function);
  };
  std::function<void(const Stmt &)> visit = [&](const Stmt &stmt) {
    if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(stmt))
      forEachStmt(transparentOperand(cast<Expr>(stmt)), visit);
    const auto *call = dyn_cast<CallExpr>(&stmt);
    isOpen |= isa<RecoveryExpr>(stmt) || (call && !call->getDirectCallee() && !call->isTypeDependent());
    if (call && call->getDirectCallee())
      add(call->getDirectCallee());
    else if (const auto *construction = dyn_cast<CXXConstructExpr>(&stmt))
      add(construction->getConstructor());
    else if (const auto *name = dyn_cast<DeclRefExpr>(&stmt))
      if (const auto *variable = dyn_cast<VarDecl>(name->getDecl()); variable && isShared(*variable))
        sharedVariables.insert(variable);
  };
  add(&root);
  for (size_t next = 0; next < functions.size(); ++next) { // NOLINT(modernize-loop-convert): the list grows.
    forEachStmt(functions[next]->getBody(), visit);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(functions[next]))
      for (const CXXCtorInitializer *init : constructor->inits())
        forEachStmt(init->getInit(), visit);
  }
}

bool Reach::holdsTextOf(const FunctionDecl &function) const {
  return llvm::any_of(functions, [&](const FunctionDecl *own) { return own->getEndLoc() == function.getEndLoc(); });
}

int64_t Reach::staticSharedBytes() const {
  int64_t bytes = 0;
  for (const VarDecl *variable : sharedVariables)
    if (const ASTContext &ast = variable->getASTContext(); hasLayout(variable->getType()))
      bytes = static_cast<int64_t>(llvm::alignTo(bytes, ast.getDeclAlign(variable).getQuantity())) +
              sizeOf(variable->getType(), ast);
  return bytes;
}

} // namespace warplint

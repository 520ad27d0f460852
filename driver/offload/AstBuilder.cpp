#include "driver/offload/AstBuilder.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/Sema/Initialization.h>
#include <clang/Sema/Lookup.h>

namespace warplint {
using namespace clang;

Expr *asWritten(const Expr *expr) {
  const Expr *bare = expr->IgnoreImpCasts();
  const auto *name = dyn_cast<DeclRefExpr>(bare);
  const auto *kept = name ? dyn_cast<OMPCapturedExprDecl>(name->getDecl()) : nullptr;
  return kept && kept->hasInit() ? asWritten(kept->getInit()) : const_cast<Expr *>(bare);
}

VarDecl *variableOf(const Expr *expr) {
  auto *name = dyn_cast<DeclRefExpr>(asWritten(expr)->IgnoreParenImpCasts());
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

Expr *AstBuilder::take(ExprResult result) const {
  return result.isUsable() ? result.get()
                           : RecoveryExpr::Create(sema.Context, sema.Context.DependentTy, place, place, {});
}

Expr *AstBuilder::number(int value) const { return take(sema.ActOnIntegerConstant(place, value)); }

Expr *AstBuilder::nameOf(VarDecl &variable) const {
  return DeclRefExpr::Create(sema.Context, {}, {}, &variable, /*RefersToEnclosingVariableOrCapture=*/false, place,
                             variable.getType().getNonReferenceType(), VK_LValue);
}

Expr *AstBuilder::binary(Expr *left, BinaryOperatorKind operation, Expr *right) const {
  return take(sema.BuildBinOp(nullptr, place, operation, left, right));
}

Expr *AstBuilder::unary(UnaryOperatorKind operation, Expr *operand) const {
  return take(sema.BuildUnaryOp(nullptr, place, operation, operand));
}

Expr *AstBuilder::toLong(Expr *value) const {
  return take(
      sema.BuildCStyleCastExpr(place, sema.Context.getTrivialTypeSourceInfo(sema.Context.LongTy, place), place, value));
}

Expr *AstBuilder::converted(Expr *value, QualType type) const {
  return take(sema.PerformCopyInitialization(InitializedEntity::InitializeTemporary(type), place, value));
}

Expr *AstBuilder::call(StringRef function, llvm::ArrayRef<Expr *> arguments, SourceLocation end) const {
  ASTContext &ast = sema.Context;
  LookupResult found(sema, &ast.Idents.get(function), place, Sema::LookupOrdinaryName);
  DeclContext *space = ast.getTranslationUnitDecl();
  for (const StringRef name : {"__warplint", "omp"}) {
    space = space->lookup(&ast.Idents.get(name)).find_first<NamespaceDecl>();
    if (sema.LookupQualifiedName(found, space))
      break;
  }
  llvm::SmallVector<Expr *> given(arguments);
  return take(sema.BuildCallExpr(nullptr,
                                 take(sema.BuildDeclarationNameExpr(CXXScopeSpec(), found, /*NeedsADL=*/false)), place,
                                 given, end.isValid() ? end : place));
}

VarDecl &AstBuilder::newCounter(Expr *start) const {
  ASTContext &ast = sema.Context;
  VarDecl *counter = VarDecl::Create(ast, &scope, place, place, &ast.Idents.get("__warplint_at"), ast.LongTy,
                                     ast.getTrivialTypeSourceInfo(ast.LongTy, place), SC_None);
  counter->setInit(converted(start, ast.LongTy));
  return *counter;
}

Stmt *AstBuilder::declare(VarDecl &variable) const {
  return new (sema.Context) DeclStmt(DeclGroupRef(&variable), place, place);
}

CompoundStmt *AstBuilder::block(llvm::ArrayRef<Stmt *> statements, SourceLocation end) const {
  const SourceLocation last = statements.empty() ? place : statements.back()->getEndLoc();
  return CompoundStmt::Create(sema.Context, statements, {}, place, end.isValid() ? end : last);
}

Stmt *AstBuilder::loop(Stmt *start, Expr *condition, Expr *step, Stmt *body) const {
  return new (sema.Context) ForStmt(sema.Context, start, condition, nullptr, step, body, place, place, place);
}

Stmt *AstBuilder::branch(Expr *condition, Stmt *body) const {
  return IfStmt::Create(sema.Context, place, IfStatementKind::Ordinary, nullptr, nullptr, condition, place, place,
                        body);
}

} // namespace warplint

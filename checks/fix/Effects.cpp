#include "checks/fix/Effects.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {

using namespace clang;
using namespace clang::ast_matchers;

Effects Effects::of(const Stmt &code, unsigned depth) {
  constexpr unsigned kDeepest = 6;
  Effects effects;
  forEachStmt(&code, [&](const Stmt &part) {
    const auto *binary = dyn_cast<BinaryOperator>(&part);
    const auto *unary = dyn_cast<UnaryOperator>(&part);
    const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(&part);
    const Expr *target = binary && binary->isAssignmentOp()           ? binary->getLHS()
                         : unary && unary->isIncrementDecrementOp()   ? unary->getSubExpr()
                         : overloaded && overloaded->isAssignmentOp() ? overloaded->getArg(0)
                                                                      : nullptr;
    if (target)
      (variableChangedBy(*target) ? effects.changesVariable : effects.isSeen) = true;
    const auto *call = dyn_cast<CallExpr>(&part);
    const FunctionDecl *callee = call && !target ? call->getDirectCallee() : nullptr;
    if (!callee)
      return;
    const StringRef name = plainName(*callee);
    effects.isSeen |= name.starts_with("atomic") || name.starts_with("__st") || name == "printf";
    // What a helper writes through its parameters may be either.
    if (name.contains("memcpy") || name.contains("memset") ||
        (isUserCode(callee->getLocation(), callee->getASTContext()) && callee->hasBody() &&
         (depth == kDeepest || of(*callee->getBody(), depth + 1).isSeen)))
      effects = {true, true};
  });
  return effects;
}

const VarDecl *variableChangedBy(const Expr &target) {
  const Expr *bare = target.IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<MemberExpr>(bare))
    return member->isArrow() ? nullptr : variableChangedBy(*member->getBase());
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(bare))
    return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() ? variableChangedBy(*element->getBase())
                                                                               : nullptr;
  const auto *name = dyn_cast<DeclRefExpr>(bare);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() ? variable : nullptr;
}

const VarDecl *localNamedBy(const Stmt &stmt) {
  const auto *variable = isa<DeclRefExpr>(stmt) ? dyn_cast<VarDecl>(cast<DeclRefExpr>(stmt).getDecl()) : nullptr;
  return variable && variable->isLocalVarDecl() ? variable : nullptr;
}

size_t usesIn(const Stmt *code, const VarDecl &variable) {
  size_t uses = 0;
  forEachStmt(code, [&](const Stmt &part) {
    uses += isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == &variable ? 1 : 0;
  });
  return uses;
}

llvm::SetVector<const VarDecl *> variablesChangedIn(const Stmt &code, ASTContext &ast) {
  llvm::SetVector<const VarDecl *> changed;
  const auto isRead = implicitCastExpr(anyOf(hasCastKind(CK_LValueToRValue), hasType(isConstQualified())));
  const auto isPart = expr(anyOf(memberExpr(unless(isArrow())), arraySubscriptExpr(), parenExpr(),
                                 implicitCastExpr(hasCastKind(CK_ArrayToPointerDecay))));
  const auto use =
      expr(anyOf(declRefExpr(), memberExpr(unless(member(cxxMethodDecl(isConst())))), arraySubscriptExpr()),
           unless(hasType(isConstQualified())), unless(hasParent(expr(anyOf(isRead, isPart)))));
  for (const BoundNodes &found : match(findAll(use.bind("use")), code, ast))
    if (const VarDecl *variable = variableChangedBy(*found.getNodeAs<Expr>("use")))
      changed.insert(variable);
  return changed;
}

bool isInvariant(const Expr &expr, const Stmt &code, ASTContext &ast) {
  const llvm::SetVector<const VarDecl *> changed = variablesChangedIn(code, ast);
  const CharSourceRange written = ast.getSourceManager().getExpansionRange(code.getSourceRange());
  const Effects effects = Effects::of(expr);
  bool holds = !effects.isSeen && !effects.changesVariable;
  forEachStmt(&expr, [&](const Stmt &part) {
    const auto *variable = isa<DeclRefExpr>(part) ? dyn_cast<VarDecl>(cast<DeclRefExpr>(part).getDecl()) : nullptr;
    holds &= !variable ||
             (!changed.contains(variable) &&
              !written.getAsRange().fullyContains(ast.getSourceManager().getExpansionLoc(variable->getLocation())));
  });
  return holds;
}

namespace {

/// `changed` are the variables that the kernel changes anywhere.
bool isUniformGiven(const llvm::SetVector<const VarDecl *> &changed, const Stmt *code, const Stmt &scope,
                    const FunctionDecl &kernel, unsigned depth) {
  constexpr unsigned kDeepest = 8;
  bool holds = depth < kDeepest;
  forEachStmt(code, [&](const Stmt &part) {
    const ValueDecl *named = isa<DeclRefExpr>(part) ? cast<DeclRefExpr>(part).getDecl() : nullptr;
    holds = holds && !isa<AsmStmt>(part) && (!named || plainName(*named) != "threadIdx");
    if (const auto *function = dyn_cast_or_null<FunctionDecl>(named))
      holds = holds && !knowsItsPlace(*function) && !plainName(*function).starts_with("atomic") &&
              isUniformGiven(
                  changed, isUserCode(function->getLocation(), kernel.getASTContext()) ? function->getBody() : nullptr,
                  scope, kernel, depth + 1);
    else if (const auto *variable = dyn_cast_or_null<VarDecl>(named); variable && variable->hasLocalStorage())
      holds = holds && isUniformGiven(changed, variable->getInit(), scope, kernel, depth + 1) &&
              (!changed.contains(variable) || usesIn(&scope, *variable) == usesIn(kernel.getBody(), *variable));
  });
  return holds;
}

} // namespace

bool isUniform(const Stmt *code, const Stmt &scope, const FunctionDecl &kernel) {
  return isUniformGiven(variablesChangedIn(*kernel.getBody(), kernel.getASTContext()), code, scope, kernel, 0);
}

} // namespace warplint

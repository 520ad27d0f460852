#include "checks/fix/SharedLoop.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

size_t usesIn(const Stmt *code, const VarDecl &variable) {
  size_t uses = 0;
  forEachStmt(code, [&](const Stmt &part) {
    uses += isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == &variable ? 1 : 0;
  });
  return uses;
}

/// Unset unless every use of the variable in the body is in a statement that combines it with a new value, in one way.
std::optional<SharedLoop::Sum> sumOf(const VarDecl &variable, const Stmt &body, ASTContext &ast) {
  if (!variable.getType()->isArithmeticType() || sizeOf(variable.getType(), ast) < 4)
    return std::nullopt;
  const auto own = ignoringParenImpCasts(declRefExpr(to(equalsNode(&variable))));
  const auto count = [&](const StatementMatcher &update) {
    return match(findAll(expr(update, unless(hasParent(expr(unless(exprWithCleanups()))))).bind("each")), body, ast)
        .size();
  };
  const auto assigns = [&](const auto &value) {
    return binaryOperator(hasOperatorName("="), hasLHS(own), hasRHS(ignoringParenImpCasts(value)));
  };
  // An integer that takes floats is rounded in each pass.
  const auto fits = unless(allOf(hasLHS(hasType(isInteger())), hasRHS(hasType(realFloatingPointType()))));
  const size_t uses = usesIn(&body, variable);
  const auto ofItsType =
      hasType(hasCanonicalType(type(equalsNode(variable.getType().getCanonicalType().getTypePtr()))));
  const size_t compound = count(binaryOperator(hasAnyOperatorName("+=", "-="), hasLHS(own), fits)) +
                          count(unaryOperator(hasOperatorName("++"), hasUnaryOperand(own)));
  if (uses == compound + 2 * count(assigns(binaryOperator(hasOperatorName("+"), hasEitherOperand(own), ofItsType))))
    return SharedLoop::Sum{&variable, ""};
  for (const StringRef function : {"max", "fmax", "fmaxf", "min", "fmin", "fminf"})
    if (uses == 2 * count(assigns(callExpr(callee(functionDecl(hasName(function))), hasAnyArgument(own)))))
      return SharedLoop::Sum{&variable, function};
  return std::nullopt;
}

/// Whether each use of the variable is in a loop that sets it first, as C's counters and temporaries are.
bool isOnlyUsedInLoops(const VarDecl &variable, const ForStmt &loop, const FunctionDecl &kernel) {
  size_t inLoops = usesIn(&loop, variable);
  forEachStmt(kernel.getBody(), [&](const Stmt &part) {
    const auto *other = dyn_cast<ForStmt>(&part);
    if (other && other != &loop && usesIn(other->getInit(), variable) == 1 &&
        !loop.getSourceRange().fullyContains(other->getSourceRange()))
      inLoops += usesIn(other, variable);
  });
  return inLoops == usesIn(kernel.getBody(), variable);
}

/// Whether each pass gives the variable a new value before it uses it.
bool isSetFirst(const VarDecl &variable, const Stmt &body) {
  const auto *block = dyn_cast<CompoundStmt>(&body);
  const Stmt *first =
      block ? *llvm::find_if(block->body(), [&](const Stmt *stmt) { return usesIn(stmt, variable) > 0; }) : &body;
  const auto *inner = dyn_cast<ForStmt>(first);
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(inner ? inner->getInit() : first);
  return assignment && assignment->getOpcode() == BO_Assign && isa<DeclRefExpr>(assignment->getLHS()) &&
         usesIn(assignment->getRHS(), variable) == 0;
}

} // namespace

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

std::optional<SharedLoop> SharedLoop::read(const ForStmt &loop, const FunctionDecl &kernel) {
  ASTContext &ast = kernel.getASTContext();
  const auto own = ignoringParenImpCasts(declRefExpr(to(equalsBoundNode("counter"))));
  const auto shape =
      forStmt(hasLoopInit(anyOf(declStmt(hasSingleDecl(varDecl(hasInitializer(expr().bind("start"))).bind("counter"))),
                                binaryOperator(hasOperatorName("="), hasLHS(declRefExpr(to(varDecl().bind("counter")))),
                                               hasRHS(expr().bind("start"))))),
              hasCondition(binaryOperator(hasAnyOperatorName("<", "<="), hasLHS(own))),
              hasIncrement(anyOf(unaryOperator(hasOperatorName("++"), hasUnaryOperand(own)),
                                 binaryOperator(hasOperatorName("+="), hasLHS(own), hasRHS(expr().bind("step"))))),
              unless(hasBody(anyOf(hasDescendant(stmt(anyOf(breakStmt(), returnStmt(), gotoStmt(), lambdaExpr()))),
                                   breakStmt()))));
  const auto found = match(shape, loop, ast);
  if (found.empty())
    return std::nullopt;
  SharedLoop shared{&loop, found[0].getNodeAs<VarDecl>("counter"), found[0].getNodeAs<Expr>("start"),
                    found[0].getNodeAs<Expr>("step")};
  if (!shared.counter->getType()->isIntegerType() || sizeOf(shared.counter->getType(), ast) < 4 ||
      !isOnlyUsedInLoops(*shared.counter, loop, kernel))
    return std::nullopt;
  // Any use that is not a plain read may be a write.
  llvm::SetVector<const VarDecl *> changed;
  const auto isRead = implicitCastExpr(anyOf(hasCastKind(CK_LValueToRValue), hasType(isConstQualified())));
  const auto isPart = expr(anyOf(memberExpr(unless(isArrow())), arraySubscriptExpr(), parenExpr(),
                                 implicitCastExpr(hasCastKind(CK_ArrayToPointerDecay))));
  for (const BoundNodes &use :
       match(findAll(
                 expr(anyOf(declRefExpr(), memberExpr(unless(member(cxxMethodDecl(isConst())))), arraySubscriptExpr()),
                      unless(hasType(isConstQualified())), unless(hasParent(expr(anyOf(isRead, isPart)))))
                     .bind("use")),
             *loop.getBody(), ast))
    if (const VarDecl *variable = variableChangedBy(*use.getNodeAs<Expr>("use"));
        variable && !loop.getBody()->getSourceRange().fullyContains(variable->getSourceRange()))
      changed.insert(variable);
  for (const VarDecl *variable : changed)
    if (const std::optional<Sum> sum = sumOf(*variable, *loop.getBody(), ast);
        sum && variable != shared.counter && usesIn(loop.getCond(), *variable) == 0)
      shared.sums.push_back(*sum);
    else if (variable == shared.counter || !isOnlyUsedInLoops(*variable, loop, kernel) ||
             !isSetFirst(*variable, *loop.getBody()))
      return std::nullopt;
  return shared;
}

} // namespace warplint

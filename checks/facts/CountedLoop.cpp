#include "checks/facts/CountedLoop.h"

#include "checks/ast/Types.h"

using namespace clang;

namespace warplint {

std::optional<CountedLoop> CountedLoop::read(const ForStmt &loop, Forms &forms) {
  const auto *test = loop.getCond() ? dyn_cast<BinaryOperator>(loop.getCond()->IgnoreParens()) : nullptr;
  if (!test || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE))
    return std::nullopt;
  const VarDecl *counter = variableNamedBy(*test->getLHS()->IgnoreParenImpCasts());
  if (!counter || !counter->hasLocalStorage() || !counter->getType()->isIntegerType())
    return std::nullopt;
  const auto changes = [&](const Stmt *stmt, BinaryOperatorKind kind) -> const Expr * {
    const auto *binary = dyn_cast_or_null<BinaryOperator>(stmt);
    return binary && binary->getOpcode() == kind && variableNamedBy(*binary->getLHS()) == counter ? binary->getRHS()
                                                                                                  : nullptr;
  };
  const auto *declaration = dyn_cast_or_null<DeclStmt>(loop.getInit());
  const Expr *start = declaration && declaration->isSingleDecl() && declaration->getSingleDecl() == counter
                          ? counter->getInit()
                          : changes(loop.getInit(), BO_Assign);
  const auto *unary = dyn_cast_or_null<UnaryOperator>(loop.getInc());
  const Expr *step = changes(loop.getInc(), BO_AddAssign);
  const bool steps = step || (unary && unary->isIncrementOp() && variableNamedBy(*unary->getSubExpr()) == counter);
  if (!start || !steps || !forms.mutationsOf(*counter).isCounterAt(*counter, *loop.getBody()))
    return std::nullopt;
  return CountedLoop{&loop, counter, start, test->getRHS(), step, test->getOpcode() == BO_LE};
}

Polynomial CountedLoop::extent(Forms &forms) const {
  return forms.numberOf(*bound) - forms.numberOf(*start) + Polynomial::constant(isInclusive ? 1 : 0);
}

} // namespace warplint

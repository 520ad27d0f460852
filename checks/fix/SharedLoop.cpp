#include "checks/fix/SharedLoop.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Effects.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// The uses of `best` in `if (x > best) best = x;` and `best = x > best ? x : best;`, in any order of the operands,
/// where `sign` is that `>`.
size_t usesInChoices(const VarDecl &best, BinaryOperatorKind sign, const Stmt &body, ASTContext &ast) {
  const auto own = ignoringParenImpCasts(declRefExpr(to(equalsNode(&best))));
  const auto test = ignoringParenImpCasts(
      binaryOperator(hasAnyOperatorName("<", ">", "<=", ">="), hasEitherOperand(own)).bind("test"));
  const auto takes = binaryOperator(hasOperatorName("="), hasLHS(own), hasRHS(expr().bind("taken")));
  const auto choice = stmt(anyOf(ifStmt(hasCondition(test), unless(hasElse(stmt())),
                                        hasThen(anyOf(takes, compoundStmt(statementCountIs(1), has(takes))))),
                                 binaryOperator(hasOperatorName("="), hasLHS(own), unless(hasParent(expr())),
                                                hasRHS(ignoringParenImpCasts(conditionalOperator(
                                                    hasCondition(test), hasTrueExpression(expr().bind("taken")),
                                                    hasFalseExpression(expr().bind("left"))))))));
  const auto isBest = [&](const Expr *expr) { return localNamedBy(*expr->IgnoreParenImpCasts()) == &best; };
  const auto textOf = [&](const Expr *expr) { return compactText(expr->IgnoreParenImpCasts()->getSourceRange(), ast); };
  size_t uses = 0;
  for (const BoundNodes &found : match(findAll(choice), body, ast)) {
    const auto &comparison = *found.getNodeAs<BinaryOperator>("test");
    const Expr *taken = found.getNodeAs<Expr>("taken"), *left = found.getNodeAs<Expr>("left");
    const bool isBestFirst = isBest(comparison.getLHS()), isTurned = left && isBest(taken);
    const Expr *rival = isBestFirst ? comparison.getRHS() : comparison.getLHS();
    const bool isGreater = comparison.getOpcode() == BO_GT || comparison.getOpcode() == BO_GE;
    if (((isGreater != isBestFirst) != isTurned) == (sign == BO_GT) &&
        textOf(isTurned ? left : taken) == textOf(rival) && (!left || isTurned || isBest(left)) &&
        !rival->HasSideEffects(ast, /*IncludePossibleEffects=*/false) &&
        ASTContext::hasSameUnqualifiedType(rival->getType(), best.getType()))
      uses += left ? 3 : 2;
  }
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
  // A macro of that name would make its shuffle twice.
  const bool isFloat = variable.getType()->isRealFloatingType();
  for (const auto &[function, sign] :
       {std::pair{isFloat ? "fmax" : "max", BO_GT}, std::pair{isFloat ? "fmin" : "min", BO_LT}})
    if (uses == usesInChoices(variable, sign, body, ast) && !ast.Idents.get(function).hasMacroDefinition())
      return SharedLoop::Sum{&variable, function};
  return std::nullopt;
}

/// The `x` that `x + a - b` starts with; null if there is no such sum.
const Expr *firstTermOf(const Expr &value) {
  const auto *sum = dyn_cast<BinaryOperator>(value.IgnoreParenImpCasts());
  if (!sum || !sum->isAdditiveOp())
    return nullptr;
  const Expr *inner = firstTermOf(*sum->getLHS());
  return inner ? inner : sum->getLHS()->IgnoreParenImpCasts();
}

std::vector<SharedLoop::StoredSum> storedSumsOf(const ForStmt &loop, ASTContext &ast) {
  const auto updates = binaryOperator(
      hasAnyOperatorName("+=", "-=", "="), unless(hasParent(expr())),
      unless(allOf(hasLHS(hasType(isInteger())), hasRHS(ignoringImpCasts(hasType(realFloatingPointType()))))));
  std::vector<SharedLoop::StoredSum> sums;
  for (const BoundNodes &found : match(findAll(updates.bind("update")), *loop.getBody(), ast)) {
    const auto *update = found.getNodeAs<BinaryOperator>("update");
    const Expr &place = *update->getLHS();
    const Expr *reread = update->isCompoundAssignmentOp() ? nullptr : firstTermOf(*update->getRHS());
    const bool adds = update->isCompoundAssignmentOp() || (reread && compactText(reread->getSourceRange(), ast) ==
                                                                         compactText(place.getSourceRange(), ast));
    if (adds && !variableChangedBy(place) && place.getType()->isArithmeticType() && sizeOf(place.getType(), ast) >= 4 &&
        isInvariant(place, loop, ast))
      sums.push_back({update, reread});
  }
  return sums;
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
  return assignment && assignment->getOpcode() == BO_Assign && variableChangedBy(*assignment->getLHS()) == &variable &&
         !variable.getType()->isArrayType() && usesIn(assignment->getRHS(), variable) == 0;
}

} // namespace

void SharedLoop::StoredSum::redirect(StringRef variable, Editor &editor) const {
  editor.replace(place().getSourceRange(), variable);
  if (reread)
    editor.replace(reread->getSourceRange(), variable);
}

void SharedLoop::deal(StringRef share, StringRef sharers, Editor &editor) const {
  const auto operand = [&](const Expr &expr) {
    const std::string text = editor.textOf(expr.getSourceRange());
    const bool isWord = llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    return isa<BinaryOperator, ConditionalOperator>(expr.IgnoreImpCasts()) ||
                   (expr.getBeginLoc().isMacroID() && !isWord)
               ? "(" + text + ")"
               : text;
  };
  const std::string times = step ? " * " + operand(*step) : "";
  editor.replace(start->getSourceRange(),
                 (constantOf(*start, counter->getASTContext()) == 0 ? "" : operand(*start) + " + ") + share + times);
  editor.replace(loop->getInc()->getSourceRange(), llvm::formatv("{0} += {1}{2}", counter->getName(), sharers, times));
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
  if (shared.step && !isInvariant(*shared.step, loop, ast))
    return std::nullopt;
  shared.storedSums = storedSumsOf(loop, ast);
  llvm::SetVector<const VarDecl *> changed = variablesChangedIn(*loop.getBody(), ast);
  const SourceRange body = ast.getSourceManager().getExpansionRange(loop.getBody()->getSourceRange()).getAsRange();
  changed.remove_if([&](const VarDecl *own) {
    return body.fullyContains(ast.getSourceManager().getExpansionLoc(own->getLocation()));
  });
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

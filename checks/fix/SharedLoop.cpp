#include "checks/fix/SharedLoop.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/fix/Effects.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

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
  return assignment && assignment->getOpcode() == BO_Assign && variableChangedBy(*assignment->getLHS()) == &variable &&
         !variable.getType()->isArrayType() && usesIn(assignment->getRHS(), variable) == 0;
}

} // namespace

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
  const auto adds =
      binaryOperator(hasAnyOperatorName("+=", "-="), unless(hasParent(expr())),
                     unless(allOf(hasLHS(hasType(isInteger())), hasRHS(hasType(realFloatingPointType())))));
  for (const BoundNodes &update : match(findAll(adds.bind("update")), *loop.getBody(), ast))
    if (const auto *sum = update.getNodeAs<CompoundAssignOperator>("update");
        !variableChangedBy(*sum->getLHS()) && sum->getType()->isArithmeticType() && sizeOf(sum->getType(), ast) >= 4 &&
        isInvariant(*sum->getLHS(), loop, ast))
      shared.storedSums.push_back(sum);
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

#include "checks/fix/SharedLoop.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/fix/Accounting.h"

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
  const auto isBest = [&](const Expr *expr) { return variableNamedBy(*expr->IgnoreParenImpCasts()) == &best; };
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
  if (!variable.getType()->isArithmeticType() || sizeOf(variable.getType(), ast) < 4 ||
      variable.getType().isVolatileQualified())
    return std::nullopt;
  const auto own = ignoringParenImpCasts(declRefExpr(to(equalsNode(&variable))));
  const auto count = [&](const StatementMatcher &update) {
    return match(findAll(expr(update, unless(hasParent(expr(unless(exprWithCleanups()))))).bind("each")), body, ast)
        .size();
  };
  const auto assigns = [&](const auto &value) {
    return binaryOperator(hasOperatorName("="), hasLHS(own), hasRHS(ignoringParenImpCasts(value)));
  };
  // An integer that takes floats is rounded in each iteration.
  const auto fits = unless(allOf(hasLHS(hasType(isInteger())), hasRHS(hasType(realFloatingPointType()))));
  const size_t uses = usesIn(&body, variable);
  const auto ofItsType =
      hasType(hasCanonicalType(type(equalsNode(variable.getType().getCanonicalType().getTypePtr()))));
  const size_t compound = count(binaryOperator(hasAnyOperatorName("+=", "-="), hasLHS(own), fits)) +
                          count(unaryOperator(hasOperatorName("++"), hasUnaryOperand(own)));
  if (uses == compound + 2 * count(assigns(binaryOperator(hasOperatorName("+"), hasEitherOperand(own), ofItsType))))
    return SharedLoop::Sum{&variable, ""};
  for (const StringRef function : {"max", "fmax", "fmaxf", "min", "fmin", "fminf"})
    if (const auto builtIn = functionDecl(hasName(("::" + function).str()), isExpansionInSystemHeader());
        uses == 2 * count(assigns(callExpr(callee(builtIn), hasAnyArgument(own), ofItsType))))
      return SharedLoop::Sum{&variable, function};
  // A macro of that name would make its shuffle twice.
  const bool isFloat = variable.getType()->isRealFloatingType();
  for (const auto &[function, sign] :
       {std::pair{isFloat ? "fmax" : "max", BO_GT}, std::pair{isFloat ? "fmin" : "min", BO_LT}})
    if (uses == usesInChoices(variable, sign, body, ast) && !ast.Idents.get(function).hasMacroDefinition())
      return SharedLoop::Sum{&variable, function, isFloat};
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

/// Whether each iteration gives the variable a new value before it uses it.
bool isSetFirst(const VarDecl &variable, const Stmt &body) {
  const auto *block = dyn_cast<CompoundStmt>(&body);
  const Stmt *first =
      block ? *llvm::find_if(block->body(), [&](const Stmt *stmt) { return usesIn(stmt, variable) > 0; }) : &body;
  const auto *inner = dyn_cast<ForStmt>(first);
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(inner ? inner->getInit() : first);
  return assignment && assignment->getOpcode() == BO_Assign && variableNamedBy(*assignment->getLHS()) == &variable &&
         usesIn(assignment->getRHS(), variable) == 0;
}

/// Whether a `continue` may skip the rest of an iteration.
bool skipsAhead(const Stmt &code) {
  return isa<ContinueStmt>(code) ||
         (!isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(code) &&
          llvm::any_of(code.children(), [](const Stmt *child) { return child && skipsAhead(*child); }));
}

std::optional<SharedLoop> readInstance(const ForStmt &loop, const FunctionDecl &kernel,
                                       llvm::ArrayRef<Overlap> overlaps) {
  ASTContext &ast = kernel.getASTContext();
  Forms forms(ast);
  const std::optional<CountedLoop> counted = CountedLoop::read(loop, forms);
  bool leaves = false;
  forEachStmt(loop.getBody(),
              [&](const Stmt &part) { leaves |= isa<BreakStmt, ReturnStmt, GotoStmt, LabelStmt>(part); });
  if (!counted || leaves || sizeOf(counted->counter->getType(), ast) < 4 ||
      !isOnlyUsedInLoops(*counted->counter, loop, kernel) || !Effects::of(*counted->start, forms).isPure() ||
      !isInvariant(*counted->bound, loop, overlaps, forms) ||
      (counted->step && !isInvariant(*counted->step, loop, overlaps, forms)))
    return std::nullopt;
  SharedLoop shared{*counted, {}, StoredSum::allIn(*counted, overlaps, forms)};
  const std::vector<const Expr *> accumulators = StoredSum::elementsOf(shared.storedSums);
  if (!areIterationsIndependent(shared, accumulators, overlaps, forms))
    return std::nullopt;
  const Effects effects = Effects::of(*loop.getBody(), forms);
  shared.stores = llvm::any_of(effects.accesses,
                               [](const MemoryAccess &access) { return access.kind != MemoryAccess::Kind::Read; });
  for (const VarDecl *variable : effects.changed) {
    if (declares(*loop.getBody(), *variable))
      continue;
    if (effects.indirect.contains(variable) || variable == shared.counter)
      return std::nullopt;
    if (const std::optional<SharedLoop::Sum> sum = sumOf(*variable, *loop.getBody(), ast))
      shared.sums.push_back(*sum);
    else if (!isOnlyUsedInLoops(*variable, loop, kernel) || !isSetFirst(*variable, *loop.getBody()))
      return std::nullopt;
  }
  return shared;
}

} // namespace

std::vector<StoredSum> StoredSum::allIn(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  const ASTContext &ast = forms.ast;
  const Stmt *body = loop.loop->getBody();
  const auto *block = dyn_cast<CompoundStmt>(body);
  std::vector<StoredSum> sums;
  // A place that a condition guards may not exist where that fails.
  for (const Stmt *stmt :
       block ? llvm::ArrayRef<const Stmt *>(block->body_begin(), block->body_end()) : llvm::ArrayRef(body)) {
    if (skipsAhead(*stmt))
      break;
    const auto *update = dyn_cast<BinaryOperator>(stmt);
    if (!update || !llvm::is_contained({BO_Assign, BO_AddAssign, BO_SubAssign}, update->getOpcode()))
      continue;
    const Expr &place = *update->getLHS();
    const QualType type = place.getType();
    const Expr *reread = update->isCompoundAssignmentOp() ? nullptr : firstTermOf(*update->getRHS());
    const bool adds = update->isCompoundAssignmentOp() || (reread && compactText(reread->getSourceRange(), ast) ==
                                                                         compactText(place.getSourceRange(), ast));
    // An integer that takes floats is rounded in each iteration.
    const bool rounds = type->isIntegerType() && update->getRHS()->IgnoreImpCasts()->getType()->isRealFloatingType();
    if (adds && !rounds && !forms.locationOf(place).isOwn && type->isArithmeticType() && !type.isVolatileQualified() &&
        sizeOf(type, ast) >= 4 && isInvariant(place, *loop.loop, overlaps, forms))
      sums.push_back({update, reread});
  }
  return sums;
}

std::vector<const Expr *> StoredSum::elementsOf(llvm::ArrayRef<StoredSum> sums) {
  std::vector<const Expr *> elements;
  for (const StoredSum &sum : sums)
    llvm::append_values(elements, &sum.place(), sum.reread);
  return elements;
}

void StoredSum::redirect(StringRef variable, Editor &editor) const {
  editor.replace(place().getSourceRange(), variable);
  if (reread)
    editor.replace(reread->getSourceRange(), variable);
}

void SharedLoop::deal(StringRef share, bool isShareSigned, StringRef sharers, Editor &editor) const {
  const ASTContext &ast = counter->getASTContext();
  const auto operand = [&](const Expr &expr) {
    const std::string text = editor.textOf(expr.getSourceRange());
    const bool isWord = llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    return isa<BinaryOperator, ConditionalOperator>(expr.IgnoreImpCasts()) ||
                   (expr.getBeginLoc().isMacroID() && !isWord)
               ? "(" + text + ")"
               : text;
  };
  const std::string times = step ? " * " + operand(*step) : "";
  // An unsigned term would turn a negative start into a large one, which a wider counter keeps.
  const bool mayWrap =
      !isShareSigned && sizeOf(counter->getType(), ast) > 4 && constantOf(*start, ast).value_or(-1) < 0;
  // A macro may be 0 in this build alone.
  const bool startsAtZero =
      isa<IntegerLiteral>(start->IgnoreParenCasts()) && start->getBeginLoc().isFileID() && constantOf(*start, ast) == 0;
  editor.replace(start->getSourceRange(), (startsAtZero ? "" : operand(*start) + " + ") +
                                              (mayWrap ? "int(" + share.str() + ")" : share.str()) + times);
  editor.replace(loop->getInc()->getSourceRange(), llvm::formatv("{0} += {1}{2}", counter->getName(), sharers, times));
}

std::optional<SharedLoop> SharedLoop::read(const ForStmt &loop, const FunctionDecl &kernel,
                                           const Surroundings &surroundings) {
  std::optional<SharedLoop> shared = readInstance(loop, kernel, overlapsOf(kernel, surroundings));
  llvm::SmallPtrSet<const FunctionDecl *, 8> seen{&kernel};
  for (const Variant &variant : shared ? surroundings.variantsThatRun(kernel) : std::vector<Variant>()) {
    bool isAlike = true;
    forEachStmt(seen.insert(variant.kernel).second ? variant.kernel->getBody() : nullptr, [&](const Stmt &stmt) {
      if (!isa<ForStmt>(stmt) || stmt.getBeginLoc() != loop.getBeginLoc())
        return;
      const std::optional<SharedLoop> other =
          readInstance(cast<ForStmt>(stmt), *variant.kernel, overlapsOf(*variant.kernel, surroundings));
      isAlike = other && other->sums == shared->sums && other->storedSums.size() == shared->storedSums.size();
    });
    if (!isAlike)
      return std::nullopt;
  }
  return shared;
}

std::vector<std::string> assumptionsOf(llvm::ArrayRef<SharedLoop> loops) {
  std::vector<std::string> assumptions;
  if (llvm::any_of(loops, [](const SharedLoop &loop) { return loop.stores; }))
    assumptions.emplace_back("the buffers are apart");
  if (llvm::any_of(loops, [](const SharedLoop &loop) {
        return llvm::any_of(loop.sums, [](const SharedLoop::Sum &sum) { return sum.assumesNumbers; });
      }))
    assumptions.emplace_back("no value is NaN");
  return assumptions;
}

} // namespace warplint

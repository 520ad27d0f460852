#include "checks/facts/Reductions.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {
namespace {

using namespace clang;
using Operation = Reduction::Operation;

/// Reads statements that each update one accumulator.
class UpdateReader {
public:
  UpdateReader(const CountedLoop &loop, Forms &forms) : loop(loop), forms(forms), ast(forms.ast) {}

  std::optional<Reduction> read(const Stmt &stmt) const {
    if (const auto *branch = dyn_cast<IfStmt>(&stmt))
      return readBranch(*branch);
    const Expr *expr = isa<Expr>(stmt) ? cast<Expr>(stmt).IgnoreImplicit()->IgnoreParens() : nullptr;
    if (const auto *unary = dyn_cast_or_null<UnaryOperator>(expr); unary && unary->isIncrementDecrementOp())
      return Reduction{.mentions = {unary->getSubExpr()->IgnoreParens()}};
    if (const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(expr);
        call && call->getOperator() == OO_PlusEqual && isShortFloat(call->getType()) && call->getDirectCallee() &&
        isBuiltIn(*call->getDirectCallee()) && variableNamedBy(*call->getArg(0)))
      return Reduction{.mentions = {call->getArg(0)}};
    const auto *assignment = dyn_cast_or_null<BinaryOperator>(expr);
    if (!assignment || !llvm::is_contained({BO_Assign, BO_AddAssign, BO_SubAssign}, assignment->getOpcode()))
      return std::nullopt;
    const Expr &target = *assignment->getLHS()->IgnoreParens(), &value = *assignment->getRHS()->IgnoreParenImpCasts();
    // An integer that takes floats is rounded in each iteration.
    if (target.getType()->isIntegerType() && !value.getType()->isIntegerType())
      return std::nullopt;
    if (assignment->isCompoundAssignmentOp())
      return Reduction{.mentions = {&target}};
    if (const Expr *again = termOf(value, target))
      return Reduction{.mentions = {&target, again}};
    if (const auto *choice = dyn_cast<ConditionalOperator>(&value))
      return readChoice(target, *choice);
    return isa<CallExpr>(value) ? readCall(target, cast<CallExpr>(value)) : std::nullopt;
  }

private:
  bool isSame(const Expr &a, const Expr &b) const { return isSameCode(a, b, ast); }

  /// The `target` among the terms that `sum` adds; null if there is none.
  const Expr *termOf(const Expr &sum, const Expr &target) const {
    const Expr &bare = *sum.IgnoreParenImpCasts();
    const auto *binary = dyn_cast<BinaryOperator>(&bare);
    const auto *call = dyn_cast<CallExpr>(&bare);
    if (isSame(bare, target))
      return &bare;
    if (llvm::is_contained({"fma", "fmaf", "__fmaf_rn"}, builtinNameOf(call)) && call->getNumArgs() == 3)
      return termOf(*call->getArg(2), target);
    if (!binary || !binary->isAdditiveOp())
      return nullptr;
    const Expr *first = termOf(*binary->getLHS(), target);
    return first || binary->getOpcode() == BO_Sub ? first : termOf(*binary->getRHS(), target);
  }

  std::optional<Reduction> readCall(const Expr &target, const CallExpr &call) const {
    const StringRef name = builtinNameOf(&call);
    if (!llvm::is_contained({"max", "fmax", "fmaxf", "min", "fmin", "fminf"}, name) || call.getNumArgs() != 2 ||
        !ASTContext::hasSameUnqualifiedType(call.getType(), target.getType()))
      return std::nullopt;
    for (const Expr *argument : call.arguments())
      if (isSame(*argument, target))
        return Reduction{name.contains("max") ? Operation::Greatest : Operation::Least,
                         {&target, argument->IgnoreParenImpCasts()},
                         nullptr,
                         name};
    return std::nullopt;
  }

  /// For a test that is true where `taken` is to replace `target`.
  std::optional<Reduction> readTest(const Expr &condition, const Expr &target, const Expr &taken) const {
    const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
    if (!test || !test->isRelationalOp() || !Effects::of(taken, forms).isPure() ||
        !ASTContext::hasSameUnqualifiedType(taken.IgnoreParenImpCasts()->getType(), target.getType()))
      return std::nullopt;
    const bool isFirst = isSame(*test->getLHS(), target),
               isGreater = llvm::is_contained({BO_GT, BO_GE}, test->getOpcode());
    const Expr &own = *(isFirst ? test->getLHS() : test->getRHS())->IgnoreParenImpCasts();
    if (!isSame(own, target) || !isSame(isFirst ? *test->getRHS() : *test->getLHS(), taken))
      return std::nullopt;
    return Reduction{isGreater != isFirst ? Operation::Greatest : Operation::Least, {&target, &own}};
  }

  std::optional<Reduction> readChoice(const Expr &target, const ConditionalOperator &choice) const {
    const bool isKeptIfTrue = isSame(*choice.getTrueExpr(), target);
    const Expr &kept = *(isKeptIfTrue ? choice.getTrueExpr() : choice.getFalseExpr())->IgnoreParenImpCasts();
    std::optional<Reduction> found =
        readTest(*choice.getCond(), target, isKeptIfTrue ? *choice.getFalseExpr() : *choice.getTrueExpr());
    if (!found || !isSame(kept, target))
      return std::nullopt;
    if (isKeptIfTrue)
      found->operation = found->operation == Operation::Least ? Operation::Greatest : Operation::Least;
    found->mentions.push_back(&kept);
    return found;
  }

  /// `if (x < best) best = x;`, and perhaps `at = i;` with it.
  std::optional<Reduction> readBranch(const IfStmt &branch) const {
    const std::vector<const Stmt *> arm = statementsOf(*branch.getThen());
    std::optional<Reduction> found;
    const VarDecl *position = nullptr;
    for (const Stmt *stmt : arm) {
      const auto *assignment = dyn_cast<BinaryOperator>(stmt);
      if (!assignment || assignment->getOpcode() != BO_Assign)
        return std::nullopt;
      if (variableNamedBy(*assignment->getRHS()->IgnoreParenImpCasts()) == loop.counter && !position)
        position = variableNamedBy(*assignment->getLHS());
      else
        found = readTest(*branch.getCond(), *assignment->getLHS()->IgnoreParens(), *assignment->getRHS());
    }
    if (!found || branch.getElse() || branch.getInit() || arm.size() != (position ? 2U : 1U))
      return std::nullopt;
    // The first of equal values wins only under a strict test.
    const BinaryOperatorKind sign = cast<BinaryOperator>(branch.getCond()->IgnoreParenImpCasts())->getOpcode();
    if (position && ((sign != BO_LT && sign != BO_GT) || usesIn(loop.loop, *position) != 1 ||
                     !position->hasLocalStorage() || !position->getType()->isIntegerType() ||
                     sizeOf(position->getType(), ast) < 4 || declares(*loop.loop, *position)))
      return std::nullopt;
    found->position = position;
    return found;
  }

  const CountedLoop &loop;
  Forms &forms;
  const ASTContext &ast;
};

struct Update {
  Reduction reduction;
  bool isUnconditional;
};

void collectUpdates(const Stmt &stmt, bool isUnconditional, const UpdateReader &reader, std::vector<Update> &updates) {
  if (const std::optional<Reduction> own = reader.read(stmt)) {
    updates.push_back({*own, isUnconditional});
    return;
  }
  isUnconditional &= isa<CompoundStmt, ForStmt, AttributedStmt>(stmt);
  for (const Stmt *inner : innerStatementsOf(stmt)) {
    collectUpdates(*inner, isUnconditional, reader, updates);
    isUnconditional &= !jumpsOutOf(*inner).any();
  }
}

} // namespace

std::vector<const Expr *> mentionsOf(const Expr &object, const Stmt &code, const ASTContext &ast) {
  std::vector<const Expr *> mentions;
  forEachStmt(&code, [&](const Stmt &part) {
    if (part.getStmtClass() == object.getStmtClass() && isSameCode(cast<Expr>(part), object, ast))
      mentions.push_back(cast<Expr>(&part));
  });
  return mentions;
}

std::vector<Reduction> reductionsOf(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  const ASTContext &ast = forms.ast;
  const Stmt &body = *loop.loop->getBody();
  std::vector<Update> updates, joined;
  collectUpdates(body, true, UpdateReader(loop, forms), updates);
  for (const Update &update : updates) {
    const Reduction &own = update.reduction;
    const auto earlier = llvm::find_if(joined, [&](const Update &other) {
      return other.reduction.operation == own.operation && !own.position && !other.reduction.position &&
             isSameCode(other.reduction.accumulator(), own.accumulator(), ast);
    });
    if (earlier == joined.end()) {
      joined.push_back(update);
    } else {
      llvm::append_range(earlier->reduction.mentions, own.mentions);
      earlier->isUnconditional |= update.isUnconditional;
    }
  }

  std::vector<Reduction> reductions;
  for (auto &[reduction, isUnconditional] : joined) {
    const Expr &accumulator = reduction.accumulator();
    const QualType type = accumulator.getType();
    const Location location = forms.locationOf(accumulator);
    const bool isNumber = type->isArithmeticType() ? sizeOf(type, ast) >= 4 : isShortFloat(type) && location.isOwn;
    if (!isNumber || type.isVolatileQualified() ||
        mentionsOf(accumulator, body, ast).size() != reduction.mentions.size())
      continue;
    reduction.variable = location.variable;
    if (location.isOwn
            ? location.variable && usesIn(&accumulator, *location.variable) == 1 && location.offset.constantValue() &&
                  !declares(*loop.loop, *location.variable) && location.variable != loop.counter
            : isUnconditional && isInvariant(accumulator, *loop.loop, overlaps, forms))
      reductions.push_back(reduction);
  }
  // A variable must have no other use in the loop, and each of its parts one spelling.
  const std::vector<Reduction> all = reductions;
  std::erase_if(reductions, [&](const Reduction &own) {
    size_t uses = 0, alike = 0;
    for (const Reduction &other : all)
      if (own.variable && other.variable == own.variable) {
        uses += other.mentions.size();
        alike += forms.locationOf(other.accumulator()).offset == forms.locationOf(own.accumulator()).offset ? 1 : 0;
      }
    return own.variable && (uses != usesIn(loop.loop, *own.variable) || alike != 1);
  });
  return reductions;
}

} // namespace warplint

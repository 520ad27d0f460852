#include "checks/ast/Bounds.h"

#include "checks/ast/Types.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;
namespace {

constexpr unsigned kDeepest = 32;

int64_t clamped(double number) {
  return static_cast<int64_t>(std::clamp<double>(number, -Interval::kFar, Interval::kFar));
}

/// For an operation that is monotonic in each operand.
template <typename Apply> Interval overCorners(Interval a, Interval b, Apply apply) {
  const auto [least, greatest] = std::minmax(
      {apply(a.least, b.least), apply(a.least, b.greatest), apply(a.greatest, b.least), apply(a.greatest, b.greatest)});
  return {std::max(least, -Interval::kFar), std::min(greatest, Interval::kFar)};
}

Interval apply(Op op, Interval a, Interval b) {
  const auto exact = [op](int64_t x, int64_t y) { return fold(op, x, y, kLong); };
  const auto product = [](int64_t x, int64_t y) {
    int64_t result = 0;
    return llvm::MulOverflow(x, y, result) ? clamped(static_cast<double>(x) * static_cast<double>(y)) : result;
  };
  if (op == Op::Mul)
    return overCorners(a, b, product);
  if (op == Op::Shl && b.isWithin(0, 32))
    return overCorners(a, {int64_t{1} << b.least, int64_t{1} << b.greatest}, product);
  if ((a.single() && b.single()) || op == Op::Add || op == Op::Sub || op == Op::Min || op == Op::Max ||
      (op == Op::Div && b.least > 0) || (op == Op::Shr && b.isWithin(0, 63)))
    return overCorners(a, b, exact);
  if (op == Op::Rem && b.least > 0)
    return {a.least < 0 ? 1 - b.greatest : 0, std::clamp<int64_t>(a.greatest, 0, b.greatest - 1)};
  if (op == Op::And && (a.least >= 0 || b.least >= 0))
    return {0, std::min(a.least >= 0 ? a.greatest : b.greatest, b.least >= 0 ? b.greatest : a.greatest)};
  if ((op == Op::Or || op == Op::Xor) && a.least >= 0 && b.least >= 0)
    return {0, static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max(a.greatest, b.greatest) + 1)) - 1};
  return isComparison(op) ? Interval{0, 1} : Interval{};
}

/// A value that its type cannot hold wraps around, unless it is a signed sum.
Interval fitted(Interval interval, ScalarType type) {
  const int64_t span = int64_t{1} << std::min<int>(type.bits - (type.isSigned ? 1 : 0), 61);
  const Interval whole{type.isSigned ? -span : 0, span - 1};
  if (type.isSigned && type.bits >= 32)
    return {std::max(interval.least, whole.least), std::min(interval.greatest, whole.greatest)};
  return interval.isWithin(whole.least, whole.greatest) ? interval : whole;
}

bool areAlike(const Expr &a, const Expr &b, const ASTContext &ast) {
  llvm::FoldingSetNodeID first, second;
  a.IgnoreParenImpCasts()->Profile(first, ast, /*Canonical=*/true);
  b.IgnoreParenImpCasts()->Profile(second, ast, /*Canonical=*/true);
  return first == second;
}

} // namespace

void forEachStmt(const Stmt *root, llvm::function_ref<void(const Stmt &)> visit) {
  if (!root)
    return;
  visit(*root);
  for (const Stmt *child : root->children())
    forEachStmt(child, visit);
}

Bounds::Bounds(const FunctionDecl &function) : ast(function.getASTContext()), parents(function.getBody()) {
  forEachStmt(function.getBody(), [&](const Stmt &stmt) {
    const auto *name = dyn_cast<DeclRefExpr>(&stmt);
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const Stmt *user = variable ? parents.getParentIgnoreParens(name) : nullptr;
    const auto *read = dyn_cast_or_null<ImplicitCastExpr>(user);
    const bool isRead = read && (read->getCastKind() == CK_LValueToRValue || read->getType().isConstQualified());
    if (variable && !variable->getType().isConstQualified() && !isRead)
      changes[variable].push_back(user);
  });
}

void Bounds::addGuards(const Expr *condition, bool holds) {
  const auto *test = condition ? dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts()) : nullptr;
  if (test && test->getOpcode() == (holds ? BO_LAnd : BO_LOr)) {
    addGuards(test->getLHS(), holds);
    addGuards(test->getRHS(), holds);
  } else if (test && test->isComparisonOp() && test->getOpcode() != BO_Cmp) {
    const BinaryOperatorKind kind = holds ? test->getOpcode() : BinaryOperator::negateComparisonOp(test->getOpcode());
    guards.push_back({test->getLHS(), kind, test->getRHS()});
    guards.push_back({test->getRHS(), BinaryOperator::reverseComparisonOp(kind), test->getLHS()});
  }
}

void Bounds::addGuardsAround(const Stmt &stmt) {
  const Stmt *parent = parents.getParent(&stmt);
  if (const auto *branch = dyn_cast_or_null<IfStmt>(parent);
      branch && (&stmt == branch->getThen() || &stmt == branch->getElse()))
    addGuards(branch->getCond(), &stmt == branch->getThen());
  else if (const auto *choice = dyn_cast_or_null<ConditionalOperator>(parent); choice && &stmt != choice->getCond())
    addGuards(choice->getCond(), &stmt == choice->getTrueExpr());
  else if (const auto *loop = dyn_cast_or_null<ForStmt>(parent); loop && &stmt == loop->getBody())
    addGuards(loop->getCond(), true);
  else if (const auto *block = dyn_cast_or_null<CompoundStmt>(parent))
    for (const auto *earlier = block->body_begin(); *earlier != &stmt; ++earlier)
      if (const auto *exit = dyn_cast<IfStmt>(*earlier); exit && alwaysJumps(exit->getThen()))
        addGuards(exit->getCond(), false);
  if (parent)
    addGuardsAround(*parent);
}

Interval Bounds::of(const Expr &expr) {
  guards.clear();
  addGuardsAround(expr);
  return evaluate(expr).value_or(Interval{});
}

std::optional<Interval> Bounds::evaluate(const Expr &expr) {
  if (depth > kDeepest || expr.isValueDependent() || !expr.getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const ScalarType type = scalarTypeOf(expr.getType(), ast);
  std::optional<Interval> interval = compute(expr);
  // A byte is bounded by its type, wherever it comes from.
  if (!interval && type.bits > CHAR_BIT)
    return std::nullopt;
  interval = fitted(interval.value_or(Interval{}), type);
  for (const Guard &guard : std::vector(guards)) {
    if (!areAlike(*guard.subject, expr, ast))
      continue;
    const llvm::SaveAndRestore unguarded(guards, {});
    const Interval limit = evaluate(*guard.limit).value_or(Interval{});
    if (llvm::is_contained({BO_LT, BO_LE, BO_EQ}, guard.comparison))
      interval->greatest = std::min(interval->greatest, limit.greatest - (guard.comparison == BO_LT ? 1 : 0));
    // An unsigned comparison takes a negative number for a large one.
    if (llvm::is_contained({BO_GT, BO_GE, BO_EQ}, guard.comparison) &&
        (interval->least >= 0 || guard.subject->getType()->isSignedIntegerType()))
      interval->least = std::max(interval->least, limit.least + (guard.comparison == BO_GT ? 1 : 0));
  }
  return interval;
}

std::optional<Interval> Bounds::compute(const Expr &expr) {
  if (const std::optional<int64_t> number = constantOf(expr, ast))
    return Interval{*number, *number};
  if (const Expr *operand = isa<CastExpr>(expr) ? cast<CastExpr>(expr).getSubExpr() : transparentOperand(expr))
    return evaluate(*operand);
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(&expr))
    return evaluate(*temporary->getSubExpr());
  if (const auto *name = dyn_cast<DeclRefExpr>(&expr); name && isa<VarDecl>(name->getDecl()))
    return ofVariable(*cast<VarDecl>(name->getDecl()));
  if (const auto *member = dyn_cast<MemberExpr>(&expr)) {
    const auto *object = dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParenImpCasts());
    const auto found =
        object ? given.find((plainName(*object->getDecl()) + "." + plainName(*member->getMemberDecl())).str())
               : given.end();
    return found != given.end() ? std::optional(found->second) : std::nullopt;
  }
  const auto combine = [&](Op op, const Expr &left, const Expr &right) {
    const std::optional<Interval> a = evaluate(left), b = evaluate(right);
    const auto orAny = [&](std::optional<Interval> known, const Expr &operand) {
      return known.value_or(fitted({}, scalarTypeOf(operand.getType(), ast)));
    };
    // These bound whatever they are given.
    return (a && b) || op == Op::And || op == Op::Rem ? std::optional(apply(op, orAny(a, left), orAny(b, right)))
                                                      : std::nullopt;
  };
  if (const auto *binary = dyn_cast<BinaryOperator>(&expr); binary && !binary->isAssignmentOp())
    if (const std::optional<Op> op = opOf(binary->getOpcode()))
      return combine(*op, *binary->getLHS(), *binary->getRHS());
  if (const auto *call = dyn_cast<CallExpr>(&expr);
      call && call->getNumArgs() == 2 && call->getDirectCallee() &&
      ast.getSourceManager().isInSystemHeader(call->getDirectCallee()->getLocation()))
    if (const StringRef name = plainName(*call->getDirectCallee()); name == "min" || name == "max")
      return combine(name == "min" ? Op::Min : Op::Max, *call->getArg(0), *call->getArg(1));
  return std::nullopt;
}

std::optional<Interval> Bounds::ofVariable(const VarDecl &variable) {
  if (!variable.hasLocalStorage() || isShared(variable) || variable.getType()->isReferenceType())
    return std::nullopt;
  if (!isOnlyRead(variable))
    return ofCounter(variable);
  if (isa<ParmVarDecl>(variable))
    return given.contains(plainName(variable).str()) ? given.at(plainName(variable).str()) : Interval{};
  return variable.getInit() ? evaluate(*variable.getInit()).value_or(Interval{}) : Interval{};
}

std::optional<Interval> Bounds::ofCounter(const VarDecl &variable) {
  const std::vector<const Stmt *> &updates = changes.find(&variable)->second;
  const auto *loop =
      updates.size() == 1 && updates[0] ? dyn_cast_or_null<ForStmt>(parents.getParent(updates[0])) : nullptr;
  if (!loop || loop->getInc() != updates[0] || !variable.getInit())
    return std::nullopt;
  const llvm::SaveAndRestore unguarded(guards, {});
  const Interval start = evaluate(*variable.getInit()).value_or(Interval{});
  const auto *unary = dyn_cast<UnaryOperator>(updates[0]);
  const auto *binary = dyn_cast<CompoundAssignOperator>(updates[0]);
  const int64_t leastStep = binary ? evaluate(*binary->getRHS()).value_or(Interval{}).least : 1;
  const auto updatesBy = [&](std::initializer_list<BinaryOperatorKind> kinds) {
    return binary && leastStep > 0 && llvm::is_contained(kinds, binary->getOpcode());
  };
  if ((unary && unary->isIncrementOp()) || updatesBy({BO_AddAssign}) ||
      (start.least >= 0 && updatesBy({BO_MulAssign, BO_ShlAssign})))
    return Interval{start.least, INT32_MAX};
  if (start.least >= 0 && updatesBy({BO_DivAssign, BO_ShrAssign}))
    return Interval{0, start.greatest};
  if ((unary && unary->isDecrementOp()) || updatesBy({BO_SubAssign}))
    return Interval{INT32_MIN, start.greatest};
  return std::nullopt;
}

const Stmt *withoutLabels(const Stmt *stmt) {
  return isa_and_nonnull<SwitchCase>(stmt) ? withoutLabels(cast<SwitchCase>(stmt)->getSubStmt()) : stmt;
}

} // namespace warplint

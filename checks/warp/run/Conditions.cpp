// Decides conditions: exactly where they follow the thread index, and as random data would where they follow data.
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;

namespace {

Op mirrored(Op op) {
  switch (op) {
  case Op::Lt: return Op::Gt;
  case Op::Le: return Op::Ge;
  case Op::Gt: return Op::Lt;
  case Op::Ge: return Op::Le;
  default: return op;
  }
}

/// A number that all lanes share, whatever it is, equals only one of the indices that they have.
LaneMask lanesThatMayBeEqual(const TestedPair &test, Warp &warp) {
  const auto &[index, other] =
      test.left.from.isExact() ? std::tie(test.left, test.right) : std::tie(test.right, test.left);
  if (!index.from.isExact() || other.mayVary() || other.from.followsThread() || warp.writer.active == 0)
    return warp.writer.active;
  const Value first = constantValue(index.at(std::countr_zero(warp.writer.active)));
  return warp.writer.active & warp.lanes.nonZero(warp.lanes.apply(Op::Eq, index, first, kLong));
}

} // namespace

void Conditions::shareComparisons(size_t first, bool isAll) {
  for (TestedPair &comparison : llvm::drop_begin(comparisons, first)) {
    const bool isLess = comparison.op == Op::Lt || comparison.op == Op::Le;
    const auto marginOf = [&](unsigned lane) {
      return fold(Op::Sub, (isLess ? comparison.right : comparison.left).at(lane),
                  (isLess ? comparison.left : comparison.right).at(lane), kLong);
    };
    unsigned decider = std::countr_zero(warp.writer.active) % warp.lanes.width;
    for (LaneMask rest = warp.writer.active; rest != 0; rest &= rest - 1)
      if (const unsigned lane = std::countr_zero(rest); (marginOf(lane) < marginOf(decider)) == isAll)
        decider = lane;
    for (Value *side : {&comparison.left, &comparison.right})
      *side = {side->at(decider), nullptr, side->from};
  }
}

Decision Conditions::test(const Expr &condition, bool endsLoop) {
  comparisons.clear();
  const Decision decision = decide(&condition);
  for (const TestedPair &comparison : comparisons)
    noteTest(comparison, endsLoop);
  return decision;
}

void Conditions::noteTest(const TestedPair &comparison, bool endsLoop) {
  const auto sideOf = [](const Value &value) { return Test::Side{value.number, value.mayVary(), value.from}; };
  if (warp.writer.isDetailed)
    warp.writer.add({.kind = Event::Kind::Test}, &Trace::tests,
                    {comparison.op, sideOf(comparison.left), sideOf(comparison.right), endsLoop});
}

void Conditions::noteAlternative(SiteId site, unsigned arm) {
  if (comparisons.empty() || warp.writer.isOnTheSide)
    return;
  const auto &[op, left, right] = comparisons.back();
  const unsigned lane = std::countr_zero(warp.writer.active);
  const bool wanted = fold(op, left.at(lane), right.at(lane), kLong) == 0;
  // Of two free arguments, the one that should grow is changed, so that no size becomes tiny.
  const bool leftGrows = (op == Op::Gt || op == Op::Ge) == wanted;
  const bool isLeft = left.from.freeArgument() && (!right.from.freeArgument() || leftGrows);
  const std::optional<unsigned> argument = (isLeft ? left : right).from.freeArgument();
  const Value &other = isLeft ? right : left;
  if (!argument || !other.from.isExact())
    return;
  const auto [least, greatest] =
      std::ranges::minmax(other.lanes ? llvm::ArrayRef(other.lanes, warp.lanes.width) : llvm::ArrayRef(other.number));
  warp.writer.trace.alternatives.push_back({site, arm, *argument, isLeft ? op : mirrored(op), wanted, least, greatest});
}

Decision Conditions::decide(const Expr *condition) {
  while (const Expr *operand = transparentOperand(*condition))
    condition = operand;
  if (const auto *unary = dyn_cast<UnaryOperator>(condition); unary && unary->getOpcode() == UO_LNot) {
    Decision decision = decide(unary->getSubExpr());
    decision.yes = warp.writer.active & ~decision.yes & ~decision.maybe;
    return decision;
  }
  const auto *binary = dyn_cast<BinaryOperator>(condition);
  if (!binary || !binary->isLogicalOp()) {
    const size_t known = comparisons.size();
    const Value value = warp.expressions.valueOf(condition);
    if (value.from.freeArgument())
      comparisons.push_back({Op::Ne, value, constantValue(0)});
    if (value.from.isExact())
      return {warp.lanes.nonZero(value) & warp.writer.active, 0, value.from};
    const LaneMask equal = binary && binary->isEqualityOp() && comparisons.size() > known
                               ? lanesThatMayBeEqual(comparisons.back(), warp)
                               : warp.writer.active;
    return {binary && binary->getOpcode() == BO_NE ? warp.writer.active & ~equal : 0, equal, value.from};
  }

  const bool isAnd = binary->getOpcode() == BO_LAnd;
  Decision left = decide(binary->getLHS());
  const LaneMask undecided = isAnd ? left.yes | left.maybe : warp.writer.active & ~left.yes;
  if (undecided == 0)
    return left;
  const llvm::SaveAndRestore narrowed(warp.writer.active, undecided);
  const llvm::SaveAndRestore guarded(warp.writer.predicate, std::max(warp.writer.predicate, left.from.maker));
  const Decision right = decide(binary->getRHS());
  left.from.dependOn(right.from);
  if (isAnd)
    return {left.yes & right.yes, (right.yes | right.maybe) & ~(left.yes & right.yes), left.from};
  return {left.yes | right.yes, (left.maybe | right.maybe) & ~right.yes, left.from};
}

Value Conditions::truthOf(const Decision &decision) {
  Provenance from = decision.from.derived();
  if (decision.maybe == 0)
    from.settle();
  const LaneMask yes = decision.yes | (from.splitsLanes() ? someOf(decision.maybe, from, 2) : decision.maybe);
  if (yes == warp.writer.active || yes == 0)
    return {yes != 0 ? 1 : 0, nullptr, from};
  return warp.lanes.generate(from, [&](unsigned lane) { return hasLane(yes, lane) ? 1 : 0; });
}

LaneMask Conditions::someOf(LaneMask candidates, const Provenance &from, unsigned oneIn) {
  Pick &known = picks[from.maker % picks.size()];
  if (from.maker != kNoEvent &&
      std::tie(known.test, known.candidates, known.oneIn) == std::tie(from.maker, candidates, oneIn))
    return known.chosen;
  LaneMask chosen = 0;
  unsigned position = 0, pick = 0;
  for (unsigned first = 0; first < warp.lanes.width; first += from.sharedBy())
    if (const LaneMask group = candidates & firstLanes(from.sharedBy()) << first) {
      if (position % oneIn == 0)
        pick = scramble(++draws) % oneIn;
      if (position++ % oneIn == pick)
        chosen |= group;
    }
  known = {from.maker, candidates, chosen, oneIn};
  return chosen;
}

} // namespace warplint

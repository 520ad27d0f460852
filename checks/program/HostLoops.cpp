// The host evaluator's way through loops.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/AST/StmtCXX.h>

namespace warplint {
using namespace clang;

std::optional<TermId> HostEvaluator::typicalIteration(const BinaryOperator &update, const Expr *condition) {
  const auto *spelledOut =
      update.getOpcode() == BO_Assign ? dyn_cast<BinaryOperator>(update.getRHS()->IgnoreParenImpCasts()) : &update;
  if (!update.isAssignmentOp() || !spelledOut ||
      !llvm::is_contained({Op::Mul, Op::Div, Op::Shl, Op::Shr}, opOf(spelledOut->getOpcode())))
    return std::nullopt;
  // The first few iterations, with strides under a warp's width, are the exception.
  constexpr int64_t kTypicalStride = 32;
  TermId value = scalar(update.getLHS());
  for (int64_t last = 0; terms.constantValue(value).value_or(0) > last && terms[value].number < kTypicalStride;) {
    last = terms[value].number;
    const TermId next = scalar(&update);
    if (terms.constantValue(next).value_or(0) <= last || (condition && terms.constantValue(scalar(condition)) == 0))
      break;
    value = next;
  }
  return terms.constantValue(value) ? std::optional(value) : std::nullopt;
}

// A loop whose test is a formula is run as nested branches. `while ((1 << bits) < n) ++bits;` so becomes a selection
// among 31 constants, and a `switch` on `bits` then says what `n` is. A loop that doubles or halves ends within the
// width of its type; of any other, only one whose tests are constants is run.
bool HostEvaluator::unroll(const Stmt &loop, const Expr &condition, const Stmt *body) {
  constexpr unsigned kMostNodes = 96, kFewTrips = 8, kDoublings = 31;
  const auto *counting = dyn_cast<ForStmt>(&loop);
  unsigned nodes = 0;
  bool jumps = false, calls = false, doubles = false;
  forEachStmt(&loop, [&](const Stmt &part) {
    ++nodes;
    jumps |= isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, CUDAKernelCallExpr>(part) ||
             (&part != &loop && repeats(part));
    calls |= isa<CallExpr, ArraySubscriptExpr>(part);
    if (const auto *binary = dyn_cast<BinaryOperator>(&part); binary && binary->getType()->isIntegerType())
      doubles |= binary->isShiftOp() || binary->isShiftAssignOp() ||
                 ((binary->getOpcode() == BO_MulAssign || binary->getOpcode() == BO_DivAssign) &&
                  facts.constantOf(*binary->getRHS()) > 1);
  });
  if (jumps || nodes > kMostNodes || readsCommandLine(&loop))
    return false;
  const HostState before = objects;
  std::vector<std::pair<TermId, HostState>> exits;
  for (unsigned trip = 0; trip <= (doubles ? kDoublings : kFewTrips); ++trip) {
    const TermId goesOn = terms.converted(scalar(&condition), kBool);
    const std::optional<int64_t> known = terms.constantValue(goesOn);
    if (known == 0 || (trip == kDoublings && !exits.empty())) {
      // No size is that large; if one were, nothing would be known of what the loop leaves.
      if (known != 0)
        forgetWrites(&loop);
      for (const auto &[ends, state] : llvm::reverse(exits))
        join(ends, state);
      return true;
    }
    if (!known && (!doubles || calls))
      break;
    if (!known)
      exits.emplace_back(terms.negated(goesOn), objects);
    walk(body);
    walk(counting ? counting->getInc() : nullptr);
  }
  objects = before;
  return false;
}

bool HostEvaluator::walkLoop(const Stmt &loop, const Stmt *init, const Expr *condition, const Stmt *body) {
  if (walk(init))
    return true;
  bool hasStep = false;
  forEachStmt(program ? &loop : nullptr,
              [&](const Stmt &part) { hasStep |= isa<CallExpr>(part) && kindOfStep(cast<CallExpr>(part), context); });
  if (hasStep) {
    surveyLoop(loop, condition, body);
    return false;
  }
  if (condition && !path.contains(&loop) && unroll(loop, *condition, body))
    return false;
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const auto *update = counting ? dyn_cast_or_null<BinaryOperator>(counting->getInc()) : nullptr;
  const std::optional<TermId> typical =
      update && path.contains(body) ? typicalIteration(*update, condition) : std::nullopt;
  forgetWrites(&loop);
  if (depth > 0)
    forEachStmt(body, [&](const Stmt &part) {
      if (isa<ReturnStmt>(part))
        noteReturn(terms.unknown(kBool, readsCommandLine(&loop) ? std::optional(0) : std::nullopt),
                   unknown(active.back()->getReturnType()));
    });
  if (!path.contains(body))
    return path.contains(&loop);
  if (typical)
    assign(update->getLHS(), HostValue::of(*typical));
  if (condition)
    assume(scalar(condition));
  return walk(body);
}

} // namespace warplint

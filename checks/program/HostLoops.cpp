// The host evaluator's way through loops.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SmallVectorExtras.h>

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

/// Of a container's braced list, or of an array's that names every element.
static llvm::ArrayRef<Expr *> itemsOf(const Expr *list) {
  const auto *array = dyn_cast_or_null<InitListExpr>(list);
  return array && array->getType()->isArrayType() && !array->hasArrayFiller()
             ? array->inits()
             : listIn(list).value_or(llvm::ArrayRef<Expr *>());
}

/// Whether it is constant, or a local that only this loop reads.
static bool keepsItsElements(const VarDecl &list, const CXXForRangeStmt &loop, const FunctionDecl &function) {
  if (list.getType().isConstant(list.getASTContext()))
    return true;
  unsigned mentions = 0;
  forEachStmt(function.getBody(), [&](const Stmt &part) {
    mentions += isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == &list ? 1 : 0;
  });
  return list.hasLocalStorage() && list.getDeclContext() == &function && !list.getType()->isReferenceType() &&
         mentions == 1 && !leadsToWritable(loop.getLoopVariable()->getType());
}

std::optional<HostValue> HostEvaluator::anyElementOf(const CXXForRangeStmt &loop) {
  const Expr *range = loop.getRangeInit()->IgnoreParenImpCasts();
  // A class of the user's may make anything of its list.
  if (!range->getType()->isArrayType() && !isLibraryClass(range->getType(), {"std"}, {"initializer_list", "vector"}))
    return std::nullopt;
  const QualType type = loop.getLoopVariable()->getType().getNonReferenceType();
  const auto *name = dyn_cast<DeclRefExpr>(range);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  // A list that something may change is left alone.
  const Expr *list = !variable ? range
                     : !isa<ParmVarDecl>(variable) && keepsItsElements(*variable, loop, *active.back())
                         ? variable->getInit()
                         : nullptr;
  const llvm::ArrayRef<Expr *> items = itemsOf(list);
  if (items.empty() || std::ssize(items) > kMostEntries || !llvm::all_of(items, [&](const Expr *item) {
        return ASTContext::hasSameUnqualifiedType(item->getType(), type) && item->isEvaluatable(context);
      }))
    return std::nullopt;
  return selectAmong(llvm::map_to_vector(items, [&](const Expr *item) { return evaluate(item); }),
                     terms.unknown(kLong));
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
  if (const auto *range = dyn_cast<CXXForRangeStmt>(&loop))
    if (std::optional<HostValue> element = anyElementOf(*range))
      set(range->getLoopVariable(), std::move(*element));
  if (condition)
    assume(scalar(condition));
  return walk(body);
}

} // namespace warplint

#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {

using namespace clang;

/// All that runs the helper must be a whole warp of the kernel's.
static void requireOwnHelper(Draft &draft, const FunctionDecl &helper, const Group &group) {
  const Original other(helper, draft.original.view, draft.original.surroundings);
  require(group.size.value == kWarp && !draft.plan.suitsAnyGrid && !helper.hasAttr<CUDAHostAttr>() &&
              !isa<CXXMethodDecl>(helper) && !Effects::of(*helper.getBody(), draft.forms).isSeen(),
          Refusal::OtherForm);
  require(other.dependence <= BuildDependence::Numbers, Refusal::OtherBuilds);
  require(
      llvm::all_of(other.variants,
                   [&](const Variant &variant) { return variant.kernel->getLocation() == draft.kernel.getLocation(); }),
      Refusal::UnseenCaller);
  if (isSharedWithOtherUnits(helper))
    draft.assume(Assumption::NoOtherCaller, plainName(helper));
}

std::string indexOf(const Group &group, const Stmt &place, const Draft &draft) {
  return &draft.functionOf(place) == &draft.kernel ? group.index : "int(threadIdx.x % 32)";
}

void declareMask(Draft &draft, const Group &group) {
  if (!group.maskDeclaration.empty() && !llvm::is_contained(draft.text.prologue, group.maskDeclaration))
    draft.text.prologue.push_back(group.maskDeclaration);
}

void split(Draft &draft, const ParallelLoop &loop, const Group &group) {
  if (const FunctionDecl &function = draft.functionOf(*loop.loop); &function != &draft.kernel)
    requireOwnHelper(draft, function, group);
  Writer &text = draft.text;
  const Expr &start = *loop.start;
  const Size step = loop.step ? Size(text.operand(*loop.step), 1) : Size(1);
  // An unsigned term would turn a negative start into a large one, which a wider counter keeps.
  const bool mayWrap = !group.isIndexSigned && sizeOf(loop.counter->getType(), draft.ast) > 4 &&
                       constantOf(start, draft.ast).value_or(-1) < 0;
  const std::string index = indexOf(group, *loop.loop, draft);
  const Size share = Size(mayWrap ? "int(" + index + ")" : index, 1) * step;
  // A macro may be 0 in this build alone.
  const bool startsAtZero = isa<IntegerLiteral>(start.IgnoreParenCasts()) && start.getBeginLoc().isFileID() &&
                            constantOf(start, draft.ast) == 0;
  text.rewrite(start, startsAtZero ? share.code : text.operand(start, Size::Binding::Sum) + " + " + share.code);
  text.rewrite(*loop.loop->getInc(), loop.counter->getName() + " += " + (group.size * step).code);
  draft.assume(loop.reductions.empty() ? Assumption::OrderOfWork : Assumption::OrderOfSums);
}

void splitByUnrolling(Draft &draft, const Stmt &loop, int64_t factor) {
  require(&draft.text.wholeOf(loop) == &loop, Refusal::AlreadyMade);
  draft.text.surroundInnermost(loop, {"#pragma unroll " + std::to_string(factor)}, {});
}

} // namespace warplint::steps

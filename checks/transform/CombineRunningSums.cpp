// The lanes that share a loop pass its running sums on.
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

Lines sumBefore() {
  return {"// For lanes that take a loop's iterations in turn: the sum of the terms of all earlier iterations.",
          "// `carried` is that of the earlier rounds, and `later` counts the iterations after this one.",
          "template <int lanes, typename T>",
          "__device__ __forceinline__ T @(T &carried, T term, size_t later, unsigned group) {",
          "  const int lane = threadIdx.x % lanes;",
          "  const int last = later < size_t(lanes - 1 - lane) ? lane + int(later) : lanes - 1;",
          "  const unsigned active = group & (group >> (lanes - 1 - last));",
          "  T sum = lane == 0 ? carried + term : term;",
          "  for (int offset = 1; offset < lanes; offset *= 2) {",
          "    const T other = __shfl_up_sync(active, sum, offset, lanes);",
          "    if (lane >= offset) sum += other;",
          "  }",
          "  const T earlier = __shfl_up_sync(active, sum, 1, lanes);",
          "  const T before = lane == 0 ? carried : earlier;",
          "  carried = __shfl_sync(active, sum, last, lanes);",
          "  return before;",
          "}"};
}

/// Code for how many iterations follow the one at hand.
std::string laterIterationsOf(const CountedLoop &loop, Writer &text) {
  const std::string span = text.operand(*loop.bound, Size::Binding::Sum) + (loop.isInclusive ? " - " : " - 1 - ") +
                           loop.counter->getName().str();
  return loop.step ? "(" + span + ") / " + text.operand(*loop.step) : span;
}

} // namespace

void combineRunningSums(Draft &draft, const ParallelLoop &loop, const Group &group) {
  Writer &text = draft.text;
  for (const RunningSum &sum : loop.runningSums) {
    const std::string type = text.spell(sum.sum->getType().getUnqualifiedType()), own = text.spell(*sum.sum),
                      carried = text.name("carried"), term = sum.term ? text.spell(*sum.term) : "1";
    const std::string before = llvm::formatv(
        "{0}<{1}, {2}>({3}, {4}, {5}, {6})", draft.helperFor(draft.functionOf(*loop.loop), "sum before", sumBefore()),
        group.size.code, type, carried, sum.condition ? text.operand(*sum.condition) + " ? " + term + " : 0" : term,
        laterIterationsOf(loop, text), group.mask);
    if (sum.variable) {
      text.surround(*sum.first, *sum.first, {llvm::formatv("{0} = {1};", own, before)}, {});
      // The first lane is in every round.
      text.surroundInnermost(
          *loop.loop, {llvm::formatv("{0} {1} = {2};", type, carried, own)},
          {llvm::formatv("{0} = __shfl_sync({1}, {2}, 0, {3});", own, group.mask, carried, group.size.code)});
    } else {
      text.surround(*sum.first, *sum.first,
                    {llvm::formatv("if ({0} == {1}) {2} = {3};", loop.counter->getName(),
                                   text.operand(*loop.start, Size::Binding::Sum), carried, own)},
                    {});
      text.rewrite(*sum.sum, before);
      text.surroundInnermost(*loop.loop, {llvm::formatv("{0} {1} = 0;", type, carried)},
                             {"__syncwarp(" + group.mask + ");"});
    }
    declareMask(draft, group);
    draft.assume(sum.sum->getType()->isIntegerType() ? Assumption::OrderOfWork : Assumption::OrderOfSums);
  }
}

} // namespace warplint::steps

// A block adds to its own copy of a table's first entries, and adds the copy to the table when it ends.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// `&table[index]` or `table + index`, of a parameter.
struct Entry {
  Entry(const CallExpr &atomic, Draft &draft) {
    const Expr *address = atomic.getArg(0)->IgnoreParenImpCasts();
    const auto *taken = dyn_cast<UnaryOperator>(address);
    const auto *element = taken ? dyn_cast<ArraySubscriptExpr>(taken->getSubExpr()->IgnoreParens()) : nullptr;
    const auto *sum = dyn_cast<BinaryOperator>(address);
    require(element || (sum && sum->getOpcode() == BO_Add), Refusal::OtherForm);
    base = (element ? element->getBase() : sum->getLHS())->IgnoreParenImpCasts();
    index = element ? element->getIdx() : sum->getRHS();
    table = dyn_cast_or_null<ParmVarDecl>(variableNamedBy(*base));
    require(table && table->getType()->isPointerType() && index->getType()->isIntegerType() &&
                draft.forms.mutationsOf(*table).changesOf(*table).empty(),
            Refusal::OtherForm);
  }

  const Expr *base, *index;
  const ParmVarDecl *table;
};

std::string checkedAdd(Draft &draft) {
  return draft.helper("table atomic add",
                      {"// Adds to the block's copy of the table, if that has the entry.",
                       "template <typename T, typename Index, typename Value>",
                       "__device__ __forceinline__ void @(T *table, T *copy, int entries, Index index, Value value) {",
                       "  if (size_t(index) < size_t(entries))", "    atomicAdd(&copy[index], T(value));", "  else",
                       "    atomicAdd(&table[index], T(value));", "}"});
}

} // namespace

void privatiseTable(Draft &draft, llvm::ArrayRef<const CallExpr *> atomics, int64_t entries, int64_t blocks) {
  const Stmt &body = *draft.kernel.getBody();
  draft.requireWholeText();
  // Its barriers would not pair with the new ones, and its shared memory may leave no room.
  const Cooperation cooperation(draft.kernel);
  require(!cooperation.inBlock, Refusal::ThreadsCooperate);
  // A warp function does not wait for a lane that has left, but would for one that stands at the last barrier.
  require(!cooperation.inWarp || !jumpsOutOf(body).any(), Refusal::ThreadsCooperate);
  const Entry first(*atomics.front(), draft);
  Bounds bounds(draft.kernel);
  int64_t reached = 0;
  for (const CallExpr *atomic : atomics) {
    requireUnobserved(*atomic, {}, draft);
    const Entry own(*atomic, draft);
    require(own.table == first.table, Refusal::OtherForm);
    const Interval range = bounds.of(*own.index);
    reached = std::max(reached, range.least < 0 ? INT64_MAX : range.greatest + 1);
  }

  require(std::min(reached, entries) * sizeOf(first.table->getType()->getPointeeType(), draft.ast) <= kPlainSharedBytes,
          Refusal::SharedLimit);

  Writer &text = draft.text;
  const Habits &habits = text.habits;
  const bool isWhole = reached <= entries;
  const std::string table = text.spell(*first.base), copy = text.name("block " + table), entry = text.name("entry"),
                    thread = text.name("thread"), threads = text.name("threads"),
                    size =
                        draft.constant("entries", isWhole ? reached : entries, "A block has its own copy of so many.")
                            .code;
  for (const CallExpr *atomic : atomics) {
    const Entry own(*atomic, draft);
    if (isWhole)
      text.rewrite(*own.base, copy);
    else
      text.rewrite(*atomic, llvm::formatv("{0}({1}, {2}, {3}, {4}, {5})", checkedAdd(draft), table, copy, size,
                                          text.spell(*own.index), text.spell(*atomic->getArg(1))));
  }
  // A thread that returns must still come to the last barrier.
  if (blocks > 1)
    bindToBlockLoop(draft, 0, blocks);
  else if (jumpsOutOf(body).any())
    text.surroundBody(habits.opening("[&]"), {"}();"});

  const std::string loop = llvm::formatv("for (int {0} = {1}; {0} < {2}; {0} += {3})", entry, thread, size, threads),
                    element = copy + "[" + entry + "]";
  Lines before{
      llvm::formatv("__shared__ {0} {1}[{2}];", text.spell(first.table->getType()->getPointeeType()), copy, size),
      "const int " + thread + " = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
      "const int " + threads + " = blockDim.x * blockDim.y * blockDim.z;"},
      after{"__syncthreads();"};
  llvm::append_range(before, habits.block(loop, {element + " = 0;"}));
  before.emplace_back("__syncthreads();");
  llvm::append_range(
      after, habits.block(loop, {llvm::formatv("if ({0} != 0) atomicAdd(&{1}[{2}], {0});", element, table, entry)}));
  text.surround(*cast<CompoundStmt>(body).body_front(), *cast<CompoundStmt>(body).body_back(), before, after);
  draft.assume(Assumption::BuffersApart);
}

} // namespace warplint::steps

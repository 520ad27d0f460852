// Where one access runs along the rows of an index and another down its columns, a warp does best with a tile of items.
// The new numbering is a permutation for any width, so the width needs no proof.
#include "checks/ast/Bounds.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

std::string turned(const VarDecl &index, const std::string &code, const std::string &count, const std::string &width,
                   Draft &draft) {
  const std::string helper = draft.helper(
      "down columns", {"// Numbers the items of each eight rows column by column. Those left over keep their numbers.",
                       "template <typename T>", "__device__ __forceinline__ T @(T index, T count, T width) {",
                       "  if (width < 1 || width > count / 8) return index;",
                       "  const T place = index % (8 * width), start = index - place;",
                       "  return count - start < 8 * width ? index : start + place % 8 * width + place / 8;", "}"});
  return llvm::formatv("{0}<{1}>({2}, {3}, {4})", helper, draft.text.spell(index.getType()), code, count, width);
}

void turnLoop(const CountedLoop &loop, const std::string &width, Draft &draft) {
  requireItemsInAnyOrder(loop, draft);
  Writer &text = draft.text;
  const Stmt &body = *loop.loop->getBody();
  const std::string item = text.name("item"),
                    value = turned(*loop.counter, loop.counter->getName().str(), text.spell(*loop.bound), width, draft);
  forEachStmt(&body, [&](const Stmt &stmt) {
    if (variableNamedBy(stmt) == loop.counter)
      text.rewrite(cast<Expr>(stmt), item);
  });
  const std::vector<const Stmt *> all = statementsOf(body);
  require(!all.empty(), Refusal::OtherForm);
  text.surround(*all.front(), *all.back(),
                {llvm::formatv("const {0} {1} = {2};", text.spell(loop.counter->getType()), item, value)}, {});
}

} // namespace

void reorderInTiles(Draft &draft, llvm::ArrayRef<const Expr *> widths) {
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  requireLoneThreads(draft);
  Writer &text = draft.text;
  const std::string width =
      llvm::join(llvm::map_range(widths, [&](const Expr *factor) { return text.operand(*factor); }), " * ");
  draft.assume(Assumption::OrderOfWork);
  if (const auto loops = loopsDealtBy(draft.kernel, Forms::ThreadIndex, 0, draft.forms); loops && loops->size() == 1) {
    turnLoop(loops->front(), width, draft);
    return;
  }
  const VarDecl *index = Items::of(draft.kernel, draft.forms).axes[0].variable;
  require(index && draft.forms.numberOf(*index->getInit()) == flatIndex(), Refusal::OtherForm);
  for (const Forms::Builtin builtin : {Forms::ThreadIndex, Forms::BlockIndex})
    for (const Expr *read : readsOf(builtin, 0, *draft.kernel.getBody()))
      require(holds(index->getInit(), *read), Refusal::KnowsItsPlace);
  text.rewrite(*index->getInit(),
               turned(*index, text.spell(*index->getInit()), "size_t(gridDim.x) * blockDim.x", width, draft));
}

} // namespace warplint::steps

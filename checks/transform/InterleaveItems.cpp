// A thread takes a run of items along one of their coordinates, such as a pixel's channels. What the other coordinates
// decide is then worked out, and loaded, once for the run.
//
// The work becomes a lambda, which the compiler inlines once for a whole run and once for a lone item. In the first,
// the items' addresses are a fixed way apart, and no test lies between their loads.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Coordinates.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Interleaving.h"
#include "checks/transform/Steps.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint::steps {
namespace {

using namespace clang;

std::string runsHelper(Draft &draft) {
  return draft.helper(
      "item runs",
      {"// Cuts the items into runs along the coordinate `index / stride % extent`.",
       "template <typename T, int Length>", "struct @ {", "  T stride, extent, each, count;",
       "  __device__ @(T items, long long step, long long size) : stride(1), extent(1), each(1), count(items) {",
       "    // Items that do not fill their lines stay alone.",
       "    if (step < 1 || size < 1 || step * size > (long long)items || items % T(step * size) != 0) return;",
       "    stride = T(step);", "    extent = T(size);", "    each = (extent - 1) / Length + 1;",
       "    count = items / extent * each;", "  }",
       "  // Calls `work` with a first item and a length. A line's last run may be short, and then goes item by item.",
       "  template <typename Work> __device__ __forceinline__ void visit(T run, const Work &work) const {",
       "    const T start = run / stride % each * Length, line = run / stride / each * extent * stride + run % stride;",
       "    if (extent % Length == 0 || extent - start >= Length) work(line + start * stride, Length);",
       "    else for (T at = start; at < extent; ++at) work(line + at * stride, 1);", "  }", "};"});
}

class ItemRuns {
public:
  ItemRuns(Draft &draft, const ItemWork &items, const Size &copies)
      : draft(draft), text(draft.text), items(items), type(text.spell(items.index->getType())), runs(text.name("runs")),
        length(text.name("length")), interleaving(draft, copies, *items.scope) {}

  void make(const Coordinate &axis, llvm::ArrayRef<Move> moves) {
    const std::optional<Factors> count = factorsOf(*items.count, draft.forms);
    require(count.has_value(), Refusal::UncountedLoop);
    const std::string total = productOf(*count), stride = productOf(axis.stride);
    heading.push_back(llvm::formatv("const {0}<{1}, {2}> {3}({4}, {5}, {6});", runsHelper(draft), type,
                                    interleaving.copies.code, runs, total, stride,
                                    axis.extent ? productOf(*axis.extent) : total + " / (" + stride + ")"));
    const std::string first = items.loop ? items.index->getName().str() : text.name("first");
    if (items.loop)
      text.rewrite(*items.count, runs + ".count");
    else
      text.rewrite(*items.index->getInit(), first);

    const Phases phases(draft.kernel, *items.scope,
                        llvm::map_to_vector(moves, [](const Move &move) { return move.use; }), draft.forms);
    interleaving.widenCarried(phases);
    for (const Move &move : moves)
      shift(move);
    interleaving.repeat(phases, interleaving.copy + " < " + length);
    if (items.loop)
      visitInOwnLoop(phases);
    else
      visitInNewLoop(first);
  }

private:
  std::string productOf(const Factors &factors) {
    const auto words = llvm::map_to_vector(factors, [&](const Expr *factor) { return text.operand(*factor); });
    return words.empty() ? "1" : (words.size() > 1 ? "1LL * " : "") + llvm::join(words, " * ");
  }

  void shift(const Move &move) {
    std::string distance = interleaving.copy;
    if (!move.step.empty()) {
      // The sum must keep the type of what it stands for.
      const std::string own = text.spell(move.use->getType()), value = productOf(move.step);
      std::string &name = steps[{own, value}];
      if (name.empty())
        heading.push_back(llvm::formatv("const {0} {1} = {2};", own, name = text.name("run step"), value));
      distance += " * " + name;
    }
    const std::string base = isa<DeclRefExpr>(move.use) ? text.spell(*move.use) : "(" + text.spell(*move.use) + ")";
    text.rewrite(*move.use, Size(base + " + " + distance, 1, Size::Binding::Sum));
  }

  Lines visitOf(StringRef run, StringRef first) const {
    return text.habits.opening(llvm::formatv("{0}.visit({1}, [&]({2} {3}, int {4})", runs, run, type, first, length));
  }

  /// The loop over the grid counts runs, and its counter's name goes to each run's first item.
  void visitInOwnLoop(const Phases &all) {
    // In a phase, `continue` now goes on to the next copy. Anywhere else it ends the run.
    forEachStmt(items.scope, [&](const Stmt &stmt) {
      if (isa<ContinueStmt>(stmt) && loopsAround(stmt, draft).size() == 1 &&
          llvm::none_of(all.phases, [&](const Phases::Phase &phase) {
            return llvm::any_of(phase, [&](const Stmt *own) { return holds(own, stmt); });
          }))
        text.editor.replace(stmt.getSourceRange(), "return");
    });
    const StringRef counter = items.index->getName();
    text.editor.surround(text.wholeOf(*items.statements.front()), text.wholeOf(*items.statements.back()),
                         visitOf(counter, counter), {"});"}, text.habits.indent);
    text.surround(*items.loop->loop, *items.loop->loop, heading, {});
  }

  /// The guard stays, and lets every run pass.
  void visitInNewLoop(const std::string &first) {
    // Each run must start as a thread of its own did.
    require(llvm::none_of(Effects::of(*draft.kernel.getBody(), draft.forms).changed, llvm::IsaPred<ParmVarDecl>),
            Refusal::CarriedInVariable);
    const std::string run = text.name("run");
    const StringRef width = sizeOf(items.index->getType(), draft.ast) > 4 ? "size_t(blockDim.x)" : "blockDim.x";
    text.surroundBody(visitOf(run, first), {"});"});
    llvm::append_range(heading,
                       text.habits.opening(llvm::formatv(
                           "for ({0} {1} = blockIdx.x * {2} + threadIdx.x; {1} < {3}.count; {1} += gridDim.x * {2})",
                           type, run, width, runs)));
    text.surroundBody(heading, {"}"});
    draft.assume(Assumption::GridCoversItems);
  }

  Draft &draft;
  Writer &text;
  const ItemWork &items;
  const std::string type, runs, length;
  Interleaving interleaving;
  /// For ahead of the loop over the runs.
  Lines heading;
  /// By their type and value.
  std::map<std::pair<std::string, std::string>, std::string> steps;
};

} // namespace

void bindToInterleavedItems(Draft &draft, size_t coordinate, int64_t length, bool shrinksGrid) {
  requireLoneThreads(draft);
  std::optional<ItemWork> items = ItemWork::of(draft.kernel, draft.forms);
  require(items.has_value(), Refusal::OtherForm);
  if (items->loop)
    requireItemsInAnyOrder(*items->loop, draft);
  const std::vector<Coordinate> all = coordinatesOf(*items, draft.forms);
  require(coordinate < all.size(), Refusal::InstancesDiffer);
  const std::optional<std::vector<Move>> moves = movesAlong(all[coordinate], *items, draft.forms);
  require(moves.has_value(), Refusal::CarriedInVariable);
  if (!llvm::all_of(*moves, [&](const Move &move) { return holds(items->scope, *move.use); }))
    items->scope = draft.kernel.getBody();

  const Size copies = draft.constant("run", length, "Items that a thread takes side by side.");
  ItemRuns(draft, *items, copies).make(all[coordinate], *moves);
  if (shrinksGrid)
    draft.relaunchOwn([copies](Extents &launch) { launch.grid[0] = launch.grid[0].dividedRoundingUp(copies); });
  draft.plan.stridesOverGrid = draft.plan.movesItems = true;
}

} // namespace warplint::steps

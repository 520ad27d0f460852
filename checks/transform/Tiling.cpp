#include "checks/transform/Tiling.h"

#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"

namespace warplint {

using namespace clang;

static std::string headOf(const std::string &counter, const std::string &count) {
  return llvm::formatv("for (int {0} = 0; {0} < {1}; ++{0})", counter, count);
}

Contraction requireContraction(Draft &draft) {
  const Dim3 block = draft.original.commonBlock();
  for (const unsigned axis : {0, 1})
    if (block[axis] != 0 && draft.original.dependence == BuildDependence::None)
      readAsBlockSize(draft.kernel, axis, block[axis], draft.forms);
  const std::optional<Contraction> product = Contraction::of(draft.kernel, draft.overlaps, draft.forms);
  require(product.has_value(), Refusal::OtherForm);
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  requireLoneThreads(draft);
  require(block[2] == 1, Refusal::BlockShape);

  // Each item must start as a thread of its own did.
  const Stmt &body = *draft.kernel.getBody();
  const Effects whole = Effects::of(body, draft.forms);
  require(llvm::all_of(whole.changed, [&](const VarDecl *variable) { return declares(body, *variable); }),
          Refusal::CarriedInVariable);
  const Jumps jumps = jumpsOutOf(body);
  require(!jumps.returnsFromLoop && !jumps.hasGoto &&
              llvm::none_of(jumps.returns, [](const ReturnStmt *exit) { return exit->getRetValue(); }),
          Refusal::LeavesLoop);
  return *product;
}

Tiling::Tiling(const Contraction &product, int64_t side, int64_t depth, Draft &draft)
    : product(product), draft(draft), text(draft.text),
      tile(draft.constant("tile", kWidth * side, "Rows and columns of the result for each block.")),
      side(text.name("side")), depth(text.name("depth")), sums(text.name("sums")), start(text.name("start")),
      step(text.name("step")), bound(text.operand(*product.loop.bound, Size::Binding::Sum)),
      at{text.name("across"), text.name("down")}, items(side), iterations(depth) {
  for (const MemoryAccess &access : Effects::of(*draft.kernel.getBody(), draft.forms).accesses)
    if (access.kind != MemoryAccess::Kind::Read)
      fastAxis =
          access.offset.coefficientOf(Forms::symbolOf(Forms::ThreadIndex, 1)) == Polynomial::constant(access.bytes) ? 1
                                                                                                                    : 0;
  // With no guard, there are as many items as the old launch had threads.
  for (const auto [axis, count] : llvm::enumerate(counts)) {
    const Expr *written = product.items.axes[axis].count;
    count = written ? text.operand(*written, Size::Binding::Sum) : text.name(axis == 0 ? "width" : "height");
    if (!written)
      draft.addParameter("const unsigned " + count);
  }
}

void Tiling::apply() {
  for (const ReturnStmt *exit : jumpsOutOf(*draft.kernel.getBody()).returns)
    text.editor.replace(exit->getSourceRange(), "continue");
  const Reduction &sum = product.loop.reductions.front();
  const std::string accumulator = text.spell(sum.accumulator());
  llvm::append_range(text.prologue, declarationsOf(product.common));
  llvm::append_values(
      text.prologue,
      llvm::formatv("constexpr int {0} = {1} / {2}, {3} = {4};", side, tile.code, kWidth, depth, iterations).str(),
      llvm::formatv("{0} {1}[{2}][{2}] = {{};", text.spell(sum.accumulator().getType()), sums, side).str());
  llvm::append_range(text.prologue, sumAll());
  text.replace(*product.loop.loop, *product.loop.loop, {accumulator + " += " + ownSum() + ";"});
  repeatForItems();

  const std::array<bool, 2> isGuarded{product.items.axes[0].count != nullptr, product.items.axes[1].count != nullptr};
  draft.relaunchAll([tile = tile, isGuarded](Extents &launch) {
    for (const unsigned axis : {0, 1}) {
      if (!isGuarded[axis])
        launch.addedArguments.push_back(launch.grid[axis] * launch.block[axis]);
      launch.grid[axis] = (launch.grid[axis] * launch.block[axis]).dividedRoundingUp(tile);
      launch.block[axis] = kWidth;
    }
  });
  draft.assume(Assumption::OrderOfSums);
  draft.assume(Assumption::BuffersApart);
  if (isGuarded[0] || isGuarded[1])
    draft.assume(Assumption::GridCoversItems);
}

void Tiling::repeatForItems() {
  const std::vector<const Stmt *> body = statementsOf(*draft.kernel.getBody());
  for (const unsigned axis : {0, 1})
    if (!product.items.axes[axis].count)
      text.surround(*body.front(), *body.back(),
                    {llvm::formatv("if ({0} + {1} >= {2}) continue;", cornerOn(axis), placeOn(axis), counts[axis])},
                    {});
  for (const unsigned axis : {0, 1}) {
    text.rewrite(*product.items.axes[axis].variable->getInit(), cornerOn(axis) + " + " + placeOn(axis));
    text.enclose(*body.front(), *body.back(), headOf(at[axis], side));
    text.surround(*body.front(), *body.back(), {"#pragma unroll"}, {});
  }
}

std::string Tiling::nameFor(const Contraction::Operand &operand) {
  const ValueDecl *buffer = baseOf(*cast<ArraySubscriptExpr>(operand.mentions.front())->getBase());
  return text.name((buffer ? plainName(*buffer).str() : "operand") + " tile");
}

Lines Tiling::unrolled(const std::string &counter, const std::string &count, const Lines &body) const {
  Lines loop = text.habits.block(headOf(counter, count), body);
  loop.insert(loop.begin(), "#pragma unroll");
  return loop;
}

Lines Tiling::rounds(llvm::ArrayRef<Tile> tiles, const Lines &work) {
  Lines round;
  for (const auto [operand, target] : llvm::zip_equal(product.operands, tiles))
    llvm::append_range(round, loadOf(operand, target));
  round.emplace_back("__syncthreads();");
  llvm::append_range(round, work);
  round.emplace_back("__syncthreads();");
  return text.habits.block(llvm::formatv("for ({0} {1} = {2}; {1} < {3}; {1} += {4})",
                                         text.spell(product.loop.counter->getType()), start,
                                         text.spell(*product.loop.start), bound, depth),
                           round);
}

Lines Tiling::declarationsOf(llvm::ArrayRef<const VarDecl *> variables) {
  Lines lines;
  for (const VarDecl *variable : variables)
    lines.push_back(llvm::formatv("const {0} {1} = {2};",
                                  variable->getType()->isArithmeticType() ? text.spell(variable->getType()) : "auto",
                                  variable->getName(), text.spell(*variable->getInit())));
  return lines;
}

Lines Tiling::loadOf(const Contraction::Operand &operand, const Tile &target) {
  const VarDecl &item = *product.items.axes[operand.axis].variable, &counter = *product.loop.counter;
  const Expr &element = *operand.mentions.front();
  const std::string pass = text.localName("pass"), slot = text.localName("slot"),
                    fastest = operand.followsLoop ? depth : tile.code, inner = slot + " % " + fastest,
                    outer = slot + " / " + fastest, along = operand.followsLoop ? inner : outer,
                    across = operand.followsLoop ? outer : inner;
  Lines body{
      llvm::formatv("const int {0} = ({1} * {2} + threadIdx.y) * {2} + threadIdx.x;", slot, pass, kWidth),
      llvm::formatv("const {0} {1} = {2} + {3};", text.spell(item.getType()), item.getName(), cornerOn(operand.axis),
                    across),
      llvm::formatv("const {0} {1} = {2} + {3};", text.spell(counter.getType()), counter.getName(), start, along)};
  llvm::append_range(body, declarationsOf(operand.addressing));
  // The mentions may stand for the tile by now.
  const ParentMap parents(draft.function.getBody());
  const std::string written = Writer(draft.function, parents).spell(element);
  body.push_back(llvm::formatv("{0}[{1}][{2}] = {3} < {4} && {5} < {6} ? {7} : {8};", target.name,
                               target.hasItemRows ? across : along, target.hasItemRows ? along : across, item.getName(),
                               counts[operand.axis], counter.getName(), bound,
                               target.conversion.empty() ? written : target.conversion + "(" + written + ")",
                               element.getType()->isRecordType() ? typeOf(operand) + "(0.f)" : "0"));
  return unrolled(pass, iterations == kWidth ? side : std::to_string(items * iterations / kWidth), body);
}

} // namespace warplint

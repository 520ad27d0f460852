// A block of 16 by 16 threads works out a tile of a contraction's sums. Each thread then runs the rest of the kernel
// for each of its items.
#include "checks/ast/Types.h"
#include "checks/facts/Contraction.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

constexpr int64_t kWidth = 16, kDepth = 16;

class Tiling {
public:
  Tiling(const Contraction &product, int64_t items, Draft &draft)
      : tile(draft.constant("tile", kWidth * items, "Rows and columns of the result for each block.")),
        product(product), text(draft.text), side(text.name("side")), depth(text.name("depth")), sums(text.name("sums")),
        place(text.name("place")), start(text.name("start")), step(text.name("step")),
        at{text.name("across"), text.name("down")} {
    // Neighbouring threads take neighbouring elements of the result.
    for (const MemoryAccess &access : Effects::of(*draft.kernel.getBody(), draft.forms).accesses)
      if (access.kind != MemoryAccess::Kind::Read)
        isTurned =
            access.offset.coefficientOf(Forms::symbolOf(Forms::ThreadIndex, 1)) == Polynomial::constant(access.bytes);
  }

  /// What goes ahead of the items' own code.
  Lines lines() {
    Lines all = declarationsOf(product.common), round;
    llvm::append_values(
        all, llvm::formatv("constexpr int {0} = {1} / {2}, {3} = {4};", side, tile.code, kWidth, depth, kDepth).str(),
        "// A thread's items come in runs of four, which it reads from a tile as one vector.",
        llvm::formatv("const auto {0} = [](int thread, int n) {{ return n / 4 * {1} + thread * 4 + n % 4; };", place,
                      4 * kWidth)
            .str());
    for (const Contraction::Operand &operand : product.operands) {
      const Expr &element = *operand.mentions.front();
      const ValueDecl *buffer = baseOf(*cast<ArraySubscriptExpr>(element).getBase());
      const std::string name = text.name((buffer ? plainName(*buffer).str() : "operand") + " tile");
      all.push_back(llvm::formatv("__shared__ __align__(16) {0} {1}[{2}][{3} + 4];", text.spell(element.getType()),
                                  name, depth, tile.code));
      llvm::append_range(round, loadOf(operand, name));
      for (const Expr *mention : operand.mentions)
        text.rewrite(*mention, llvm::formatv("{0}[{1}][{2}]", name, step, placeOn(operand.axis)));
    }
    const ParallelLoop &loop = product.loop;
    const Reduction &sum = loop.reductions.front();
    const std::string accumulator = text.spell(sum.accumulator()),
                      own = llvm::formatv("{0}[{1}][{2}]", sums, at[1], at[0]),
                      bound = text.operand(*loop.bound, Size::Binding::Sum);
    all.push_back(llvm::formatv("{0} {1}[{2}][{2}] = {{};", text.spell(sum.accumulator().getType()), sums, side));
    for (const Expr *mention : sum.mentions)
      text.rewrite(*mention, own);
    const std::vector<const Stmt *> body = statementsOf(*loop.loop->getBody());
    Lines terms = unrolled(at[1], side, unrolled(at[0], side, text.linesOf(*body.front(), *body.back())));
    terms.insert(terms.begin(), llvm::formatv("if ({0} + {1} >= {2}) break;", start, step, bound));
    round.emplace_back("__syncthreads();");
    llvm::append_range(round, unrolled(step, depth, terms));
    round.emplace_back("__syncthreads();");
    llvm::append_range(all, text.habits.block(llvm::formatv("for ({0} {1} = {2}; {1} < {3}; {1} += {4})",
                                                            text.spell(loop.counter->getType()), start,
                                                            text.spell(*loop.start), bound, depth),
                                              round));
    text.replace(*loop.loop, *loop.loop, {accumulator + " += " + own + ";"});
    return all;
  }

  /// Runs the statements once for each of the thread's items.
  void repeat(const Stmt &first, const Stmt &last) {
    for (const unsigned axis : {0, 1}) {
      text.rewrite(*product.items.axes[axis].variable->getInit(), cornerOn(axis) + " + " + placeOn(axis));
      text.enclose(first, last, headOf(at[axis], side));
      text.surround(first, last, {"#pragma unroll"}, {});
    }
  }

  const Size tile;

private:
  static std::string headOf(const std::string &counter, const std::string &count) {
    return llvm::formatv("for (int {0} = 0; {0} < {1}; ++{0})", counter, count);
  }
  Lines unrolled(const std::string &counter, const std::string &count, const Lines &body) const {
    Lines loop = text.habits.block(headOf(counter, count), body);
    loop.insert(loop.begin(), "#pragma unroll");
    return loop;
  }
  std::string cornerOn(unsigned axis) const { return llvm::formatv("blockIdx.{0} * {1}", "xy"[axis], tile.code); }
  std::string placeOn(unsigned axis) const {
    return llvm::formatv("{0}(threadIdx.{1}, {2})", place, (isTurned ? "yx" : "xy")[axis], at[axis]);
  }

  Lines declarationsOf(llvm::ArrayRef<const VarDecl *> variables) {
    Lines lines;
    for (const VarDecl *variable : variables)
      lines.push_back(llvm::formatv("const {0} {1} = {2};",
                                    variable->getType()->isArithmeticType() ? text.spell(variable->getType()) : "auto",
                                    variable->getName(), text.spell(*variable->getInit())));
    return lines;
  }

  Lines loadOf(const Contraction::Operand &operand, const std::string &name) {
    const auto &[item, count] = product.items.axes[operand.axis];
    const VarDecl &counter = *product.loop.counter;
    const std::string pass = text.localName("pass"), slot = text.localName("slot"),
                      fastest = operand.followsLoop ? depth : tile.code, inner = slot + " % " + fastest,
                      outer = slot + " / " + fastest, along = operand.followsLoop ? inner : outer,
                      across = operand.followsLoop ? outer : inner;
    Lines body{
        llvm::formatv("const int {0} = ({1} * {2} + threadIdx.y) * {2} + threadIdx.x;", slot, pass, kWidth),
        llvm::formatv("const {0} {1} = {2} + {3};", text.spell(item->getType()), item->getName(),
                      cornerOn(operand.axis), across),
        llvm::formatv("const {0} {1} = {2} + {3};", text.spell(counter.getType()), counter.getName(), start, along)};
    llvm::append_range(body, declarationsOf(operand.addressing));
    body.push_back(llvm::formatv("{0}[{1}][{2}] = {3} < {4} && {5} < {6} ? {7} : 0;", name, along, across,
                                 item->getName(), text.operand(*count, Size::Binding::Sum), counter.getName(),
                                 text.operand(*product.loop.bound, Size::Binding::Sum),
                                 text.spell(*operand.mentions.front())));
    return unrolled(pass, side, body);
  }

  const Contraction &product;
  Writer &text;
  const std::string side, depth, sums, place, start, step;
  const std::array<std::string, 2> at;
  bool isTurned = false;
};

} // namespace

void stageInTiles(Draft &draft, int64_t side) {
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
  int64_t bytes = 0;
  for (const Contraction::Operand &operand : product->operands)
    bytes += sizeOf(operand.mentions.front()->getType(), draft.ast) * kDepth * (kWidth * side + 4);
  require(bytes <= kPlainSharedBytes, Refusal::SharedLimit);

  // Each item must start as a thread of its own did.
  const Stmt &body = *draft.kernel.getBody();
  const Effects whole = Effects::of(body, draft.forms);
  require(llvm::all_of(whole.changed, [&](const VarDecl *variable) { return declares(body, *variable); }),
          Refusal::CarriedInVariable);
  const Jumps jumps = jumpsOutOf(body);
  require(!jumps.returnsFromLoop && !jumps.hasGoto &&
              llvm::none_of(jumps.returns, [](const ReturnStmt *exit) { return exit->getRetValue(); }),
          Refusal::LeavesLoop);
  for (const ReturnStmt *exit : jumps.returns)
    draft.text.editor.replace(exit->getSourceRange(), "continue");

  Tiling tiling(*product, side, draft);
  llvm::append_range(draft.text.prologue, tiling.lines());
  tiling.repeat(*statementsOf(body).front(), *statementsOf(body).back());
  draft.relaunchAll([tile = tiling.tile](Extents &launch) {
    for (const unsigned axis : {0, 1}) {
      launch.grid[axis] = (launch.grid[axis] * launch.block[axis]).dividedRoundingUp(tile);
      launch.block[axis] = kWidth;
    }
  });
  for (const Assumption assumption : {Assumption::OrderOfSums, Assumption::GridCoversItems, Assumption::BuffersApart})
    draft.assume(assumption);
}

} // namespace warplint::steps

// Each thread makes a square of a tile's sums in its registers, with the loop's own text.
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"
#include "checks/transform/Tiling.h"

namespace warplint::steps {
namespace {

using namespace clang;

constexpr int64_t kDepth = 16;

class RegisterTiling : public Tiling {
public:
  RegisterTiling(const Contraction &product, int64_t side, Draft &draft) : Tiling(product, side, kDepth, draft) {}

protected:
  Lines sumAll() override {
    Lines all{"// A thread's items come in runs of four, which it reads from a tile as one vector.",
              llvm::formatv("const auto {0} = [](int thread, int n) {{ return n / 4 * {1} + thread * 4 + n % 4; };",
                            place, 4 * kWidth)};
    std::vector<Tile> tiles;
    for (const Contraction::Operand &operand : product.operands) {
      const std::string name = tiles.emplace_back(nameFor(operand)).name;
      all.push_back(
          llvm::formatv("__shared__ __align__(16) {0} {1}[{2}][{3} + 4];", typeOf(operand), name, depth, tile.code));
      for (const Expr *mention : operand.mentions)
        text.rewrite(*mention, llvm::formatv("{0}[{1}][{2}]", name, step, placeOn(operand.axis)));
    }
    for (const Expr *mention : product.loop.reductions.front().mentions)
      text.rewrite(*mention, ownSum());
    const std::vector<const Stmt *> body = statementsOf(*product.loop.loop->getBody());
    Lines terms = unrolled(at[1], side, unrolled(at[0], side, text.linesOf(*body.front(), *body.back())));
    terms.insert(terms.begin(), llvm::formatv("if ({0} + {1} >= {2}) break;", start, step, bound));
    llvm::append_range(all, rounds(tiles, unrolled(step, depth, terms)));
    return all;
  }

  /// Neighbouring threads take neighbouring elements of the result.
  std::string placeOn(unsigned axis) const override {
    return llvm::formatv("{0}(threadIdx.{1}, {2})", place, axis == fastAxis ? 'x' : 'y', at[axis]);
  }

private:
  const std::string place = text.name("place");
};

} // namespace

void stageInTiles(Draft &draft, int64_t side) {
  const Contraction product = requireContraction(draft);
  int64_t bytes = 0;
  for (const Contraction::Operand &operand : product.operands)
    bytes += sizeOf(operand.mentions.front()->getType(), draft.ast) * kDepth * (Tiling::kWidth * side + 4);
  require(bytes <= kPlainSharedBytes, Refusal::SharedLimit);
  RegisterTiling(product, side, draft).apply();
}

} // namespace warplint::steps

// The tensor cores make a tile's sums. Each of the block's eight warps has two rows of four fragments, and hands them
// to its lanes through shared memory at the end.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"
#include "checks/transform/Tiling.h"

#include <clang/AST/ExprCXX.h>

namespace warplint::steps {
namespace {

using namespace clang;

/// The value behind conversions to `float` and copies, none of which rounds.
const Expr &unwidened(const Expr &written) {
  const Expr &expr = *written.IgnoreParens();
  const bool isFloat = expr.getType()->isSpecificBuiltinType(BuiltinType::Float);
  if (const auto *conversion = dyn_cast<CastExpr>(&expr);
      conversion && (isFloat || conversion->getCastKind() == CK_NoOp))
    return unwidened(*conversion->getSubExpr());
  if (const auto *copy = dyn_cast<CXXConstructExpr>(&expr); copy && copy->getConstructor()->isCopyOrMoveConstructor())
    return unwidened(*copy->getArg(0));
  if (const auto *call = dyn_cast<CXXMemberCallExpr>(&expr);
      call && isFloat && isa_and_nonnull<CXXConversionDecl>(call->getMethodDecl()))
    return unwidened(*call->getImplicitObjectArgument());
  if (llvm::is_contained({"__half2float", "__bfloat162float"}, builtinNameOf(dyn_cast<CallExpr>(&expr))))
    return unwidened(*cast<CallExpr>(expr).getArg(0));
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(&expr))
    return unwidened(*temporary->getSubExpr());
  return isa<FullExpr>(expr) ? unwidened(*cast<FullExpr>(expr).getSubExpr()) : expr;
}

/// Of a built-in operator, or of one for halves.
std::optional<std::array<const Expr *, 2>> operandsOf(const Expr &written, BinaryOperatorKind kind) {
  const Expr &expr = unwidened(written);
  if (const auto *binary = dyn_cast<BinaryOperator>(&expr); binary && binary->getOpcode() == kind)
    return std::array{&unwidened(*binary->getLHS()), &unwidened(*binary->getRHS())};
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(&expr);
      call && call->getOperator() == BinaryOperator::getOverloadedOperator(kind) && call->getNumArgs() == 2 &&
      call->getDirectCallee() && isBuiltIn(*call->getDirectCallee()))
    return std::array{&unwidened(*call->getArg(0)), &unwidened(*call->getArg(1))};
  return std::nullopt;
}

/// Whether the loop is only `sum += a * b`, in no more than a `float`.
bool isPlainProduct(const Contraction &product) {
  const Reduction &sum = product.loop.reductions.front();
  const std::vector<const Stmt *> body = statementsOf(*product.loop.loop->getBody());
  const QualType type = sum.accumulator().getType();
  if (body.size() != 1 || !isa<Expr>(body.front()) || product.operands.size() != 2 ||
      (!type->isSpecificBuiltinType(BuiltinType::Float) && !isShortFloat(type)))
    return false;
  const std::array factors{product.operands[0].mentions[0], product.operands[1].mentions[0]};
  const auto isTerm = [&](const Expr *expr) {
    const auto own = operandsOf(*expr, BO_Mul);
    return own && std::ranges::is_permutation(*own, factors);
  };
  const auto isSum = [&](const Expr *expr) { return llvm::is_contained(sum.mentions, expr); };
  if (const auto update = operandsOf(*cast<Expr>(body.front()), BO_AddAssign))
    return isTerm(update->back());
  const auto update = operandsOf(*cast<Expr>(body.front()), BO_Assign);
  if (const auto *call = update ? dyn_cast<CallExpr>(update->back()) : nullptr; builtinNameOf(call) == "fmaf")
    return std::ranges::is_permutation(std::array{&unwidened(*call->getArg(0)), &unwidened(*call->getArg(1))},
                                       factors) &&
           isSum(&unwidened(*call->getArg(2)));
  const auto terms = update ? operandsOf(*update->back(), BO_Add) : std::nullopt;
  return terms && llvm::any_of(*terms, isSum) && llvm::any_of(*terms, isTerm);
}

class FragmentTiling : public Tiling {
public:
  static constexpr int64_t kSide = 8;

  /// A round takes 64 bytes of each item's operands, and a fragment half of that.
  FragmentTiling(const Contraction &product, int64_t bytes, Draft &draft)
      : Tiling(product, kSide, 64 / bytes, draft), isFloat(bytes == 4), length(32 / bytes), padding(16 / bytes) {}

protected:
  Lines sumAll() override {
    Lines all{llvm::formatv("namespace {0} = nvcuda::wmma;", wmma),
              llvm::formatv("const int {0} = threadIdx.y / 2, {1} = threadIdx.y % 2 * {2} + threadIdx.x;", warp, lane,
                            kWidth)},
        work;
    std::vector<Tile> tiles;
    for (const Contraction::Operand &operand : product.operands) {
      const Tile &own =
          tiles.emplace_back(nameFor(operand), operand.followsLoop, isFloat ? wmma + "::__float_to_tf32" : "");
      all.push_back(llvm::formatv("__shared__ __align__(32) {0} {1}[{2}][{3}];", typeOf(operand), own.name,
                                  own.hasItemRows ? tile.code : depth, pitchOf(own)));
      llvm::append_range(work, fragmentsOf(operand, own));
    }
    const std::string total = llvm::formatv("{0}[{1}]", totals, at[1]);
    llvm::append_range(work, unrolled(at[1], side,
                                      {llvm::formatv("{0}::mma_sync({1}, {2}[{3} / 4], {4}[{3} % 4], {1});", wmma,
                                                     total, fragments[0], at[1], fragments[1])}));
    all.push_back(
        llvm::formatv("{0}::fragment<{0}::accumulator, 16, 16, {1}, float> {2}[{3}];", wmma, length, totals, side));
    llvm::append_range(all, unrolled(at[1], side, {llvm::formatv("{0}::fill_fragment({1}, 0.f);", wmma, total)}));
    llvm::append_range(all, rounds(tiles, unrolled(step, "2", work)));

    const std::string results = text.name("results");
    all.push_back(llvm::formatv("__shared__ __align__(32) float {0}[8][16 * 16];", results));
    Lines handOver{
        llvm::formatv("{0}::store_matrix_sync({1}[{2}], {3}, 16, {0}::mem_row_major);", wmma, results, warp, total),
        "__syncwarp();"};
    llvm::append_range(
        handOver, unrolled(at[0], side,
                           {llvm::formatv("{0} = {1}[{2}][{3} * 32 + {4}];", ownSum(), results, warp, at[0], lane)}));
    handOver.emplace_back("__syncwarp();");
    llvm::append_range(all, unrolled(at[1], side, handOver));
    return all;
  }

  /// `down` is the fragment, and `across` a pair of its rows.
  std::string placeOn(unsigned axis) const override {
    return axis == fastAxis
               ? llvm::formatv("{0} + {1} % 4 * 16 + {2} % 16", warpsPlaceOn(axis), at[1], lane).str()
               : llvm::formatv("{0} + {1} / 4 * 16 + {2} * 2 + {3} / 16", warpsPlaceOn(axis), at[1], at[0], lane).str();
  }

private:
  std::string warpsPlaceOn(unsigned axis) const { return warp + (axis == fastAxis ? " % 2 * 64" : " / 2 * 32"); }
  std::string pitchOf(const Tile &own) const {
    return llvm::formatv("{0} + {1}", own.hasItemRows ? depth : tile.code, padding);
  }

  /// The results' rows are those of `matrix_a`.
  Lines fragmentsOf(const Contraction::Operand &operand, const Tile &own) {
    const bool isSecond = operand.axis == fastAxis;
    const std::string &name = fragments[isSecond ? 1 : 0], count = isSecond ? "4" : "2",
                      item = llvm::formatv("{0} + {1} * 16", warpsPlaceOn(operand.axis), at[0]),
                      iteration = llvm::formatv("{0} * {1}", step, length);
    Lines lines =
        unrolled(at[0], count,
                 {llvm::formatv("{0}::load_matrix_sync({1}[{2}], &{3}[{4}][{5}], {6});", wmma, name, at[0], own.name,
                                own.hasItemRows ? item : iteration, own.hasItemRows ? iteration : item, pitchOf(own))});
    lines.insert(lines.begin(),
                 llvm::formatv("{0}::fragment<{0}::matrix_{1}, 16, 16, {2}, {3}, {0}::{4}_major> {5}[{6}];", wmma,
                               isSecond ? 'b' : 'a', length, isFloat ? wmma + "::precision::tf32" : typeOf(operand),
                               own.hasItemRows == isSecond ? "col" : "row", name, count));
    return lines;
  }

  const bool isFloat;
  /// In elements.
  const int64_t length, padding;
  const std::string wmma = text.name("wmma"), warp = text.name("warp"), lane = text.name("lane"),
                    totals = text.name("totals");
  const std::array<std::string, 2> fragments{text.name("left"), text.name("right")};
};

} // namespace

void stageInFragments(Draft &draft, bool mayLowerPrecision) {
  const Contraction product = requireContraction(draft);
  const QualType type = product.operands.front().mentions.front()->getType();
  const bool isFloat = type->isSpecificBuiltinType(BuiltinType::Float);
  require(isPlainProduct(product) && (isFloat ? mayLowerPrecision : isShortFloat(type)) &&
              ASTContext::hasSameUnqualifiedType(type, product.operands.back().mentions.front()->getType()),
          Refusal::OtherForm);
  draft.requireShuffles();
  const unsigned capability = !isFloat && plainName(*type->getAsRecordDecl()) == "__half" ? 70 : 80;
  require(draft.original.view.target.capability >= capability, Refusal::OtherForm);
  draft.include("mma.h");
  FragmentTiling(product, sizeOf(type, draft.ast), draft).apply();
  draft.assume(Assumption::BuiltForTensorCores, "sm_" + llvm::Twine(capability));
  draft.assume(isFloat ? Assumption::LowerPrecision : Assumption::Rounding);
}

} // namespace warplint::steps

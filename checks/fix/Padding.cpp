#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/TileUses.h"
#include "checks/measure/Alignment.h"
#include "checks/target/Fragments.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;

namespace {

constexpr int64_t kStaticSharedLimit = 48 << 10;

const Expr *lastDimensionOf(const VarDecl &tile) {
  const Expr *size = nullptr;
  for (auto array = tile.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>(); array;
       array = array.getElementLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>())
    size = array.getElementLoc().getType()->isArrayType() ? nullptr : array.getSizeExpr();
  return size;
}

void addTo(const Expr &number, int64_t amount, Editor &editor) {
  const Expr *bare = number.IgnoreImplicit();
  const auto *binary = dyn_cast<BinaryOperator>(bare);
  const bool bindsLooser =
      isa<ConditionalOperator>(bare) || (binary && !binary->isAdditiveOp() && !binary->isMultiplicativeOp());
  editor.wrap(number.getSourceRange(), bindsLooser ? "(" : "", (bindsLooser ? ") + " : " + ") + Twine(amount));
}

/// The tile's wavefronts and then its requests; unset if a flagged access still conflicts, or a fragment is illegal.
std::optional<std::pair<double, double>> costOf(const Observations &run, RegionId tile, llvm::ArrayRef<SiteId> cured) {
  constexpr double kCuredRatio = 1.25;
  std::pair<double, double> cost;
  for (const auto &[site, access] : run.accesses) {
    if (llvm::is_contained(cured, site) && access.ratio() > kCuredRatio)
      return std::nullopt;
    if (access.region == tile)
      cost = {cost.first + access.actual, cost.second + access.requests};
  }
  for (const auto &[site, fragment] : measureAlignment(run.traces))
    if (fragment.badOffset || fragment.badPitch)
      return std::nullopt;
  return cost;
}

/// What all instances and launches allow of a padding.
struct Allowance {
  /// Its alignment is in elements a row, as is `most`.
  TileUses uses;
  int64_t most = INT64_MAX;
  bool isCertain = true;
};

std::optional<Allowance> allowanceFor(const VarDecl &written, const Dim3 &assumed, const KernelView &view,
                                      const Surroundings &surroundings) {
  const ASTContext &ast = view.ast();
  const auto &function = *cast<FunctionDecl>(written.getDeclContext());
  Allowance allowance{.isCertain = !isSharedWithOtherUnits(function) &&
                                   (view.launch || !function.isTemplateInstantiation()) &&
                                   dependenceOnDisabledCode(function, surroundings) == Dependence::None};
  for (const Variant &variant : surroundings.variantsThatRun(function)) {
    const Reach reach(*variant.kernel);
    int64_t bytesPerElement = 0;
    for (const VarDecl *tile : reach.sharedVariables) {
      if (tile->getLocation() != written.getLocation())
        continue;
      const std::optional<TileUses> uses = usesOf(*tile, blockOf(variant, view, surroundings), assumed);
      const int64_t elementBytes = sizeOf(ast.getBaseElementType(tile->getType()), ast);
      const int64_t rowLength = constantOf(*lastDimensionOf(*tile), ast).value_or(0);
      if (!uses || uses->count != mentionsOf(*tile) || rowLength == 0 ||
          rowLength * elementBytes % uses->alignment != 0)
        return std::nullopt;
      allowance.uses = {.alignment = std::max(allowance.uses.alignment, uses->alignment / elementBytes),
                        .pitches = uses->pitches};
      bytesPerElement += sizeOf(tile->getType(), ast) / rowLength;
    }
    int64_t bytes = reach.staticSharedBytes();
    if (variant.launch && variant.launch->sharedBytes) {
      const std::optional<int64_t> dynamic = variant.launch->terms.constantValue(*variant.launch->sharedBytes);
      allowance.isCertain &= dynamic.has_value();
      bytes += dynamic.value_or(0);
    } else {
      allowance.isCertain &=
          llvm::all_of(reach.sharedVariables, [](const VarDecl *other) { return hasLayout(other->getType()); });
    }
    if (reach.isOpen)
      return std::nullopt;
    if (bytesPerElement > 0)
      allowance.most = std::min(allowance.most, (kStaticSharedLimit - bytes) / bytesPerElement);
  }
  return allowance;
}

} // namespace

std::optional<Proposal> padSharedTile(const KernelView &view, const Finding &finding,
                                      const Surroundings &surroundings) {
  const ASTContext &ast = view.ast();
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());
  const RegionId region = witness.accesses.at(finding.sites.front()).region;
  const VarDecl *tile = view.region(region).variable;
  const Expr *dimension = tile && tile->isLocalVarDecl() && !tile->hasExternalStorage() && hasLayout(tile->getType())
                              ? lastDimensionOf(*tile)
                              : nullptr;
  if (finding.severity != Severity::Warning || !dimension ||
      !ast.getAsArrayType(tile->getType())->getElementType()->isArrayType() ||
      dependsOnDisabledCode(*cast<FunctionDecl>(tile->getDeclContext()), surroundings))
    return std::nullopt;
  const std::optional<Allowance> allowance = allowanceFor(*tile, witness.scenario.block, view, surroundings);
  if (!allowance)
    return std::nullopt;

  const int64_t elementBytes = sizeOf(ast.getBaseElementType(tile->getType()), ast);
  std::optional<std::pair<double, double>> least = costOf(witness, region, {});
  int64_t chosen = 0;
  for (int64_t elements = allowance->uses.alignment;
       elements <= allowance->most && elements * elementBytes <= view.target.sectorBytes; elements *= 2) {
    Scenario padded = witness.scenario;
    padded.padding = {region, *constantOf(*dimension, ast) * elementBytes, elements * elementBytes};
    if (const auto cost = costOf(view.exploration.runAgain(witness, padded), region, finding.sites);
        cost && cost < least) {
      least = cost;
      chosen = elements;
    }
  }
  if (chosen == 0)
    return std::nullopt;
  Editor editor(ast);
  addTo(*dimension, chosen, editor);
  for (const Expr *pitch : allowance->uses.pitches)
    addTo(*pitch, chosen, editor);
  return propose(
      {.fix = {llvm::formatv(
                   "pad each row of `{0}` by {1} element{2}{3}", tile->getName(), chosen, chosen == 1 ? "" : "s",
                   allowance->isCertain ? "" : ", if every instance and launch has the shared memory to spare"),
               allowance->isCertain},
       .isProved = true},
      editor);
}

} // namespace warplint

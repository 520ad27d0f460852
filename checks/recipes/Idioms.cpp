// Recipes that put cheaper instructions in the place of an idiom.
#include "checks/recipes/Recipes.h"
#include "checks/resources/Promotion.h"

namespace warplint::recipes {

using namespace clang;
using namespace steps;

/// Plans `steps` for the sites in the function of the finding's first, from the innermost.
static void planForSites(Planner &planner, const Twine &action, llvm::function_ref<void(Draft &, const Expr &)> steps) {
  const FunctionDecl &function = planner.functionAt(planner.finding->sites.front());
  llvm::SetVector<const Expr *> sites;
  for (const SiteId site : planner.finding->sites)
    if (&planner.functionAt(site) == &function)
      sites.insert(cast<Expr>(planner.view.site(site).stmt));
  std::vector<const Expr *> ordered(sites.begin(), sites.end());
  llvm::sort(ordered, [](const Expr *a, const Expr *b) {
    return std::pair(a->getEndLoc(), b->getBeginLoc()) < std::pair(b->getEndLoc(), a->getBeginLoc());
  });
  planner.planIn(function, action, [&](Draft &draft) {
    for (const Expr *site : ordered)
      steps(draft, draft.own(*site));
  });
}

void floatConstants(Planner &planner) {
  planForSites(planner, "make the constants floats", [](Draft &draft, const Expr &narrowing) {
    // Some instance may compute this text in `double` on purpose.
    const Promotion promotion(narrowing, draft.ast);
    require(promotion.isAccidental() && !narrowing.getType()->isDoubleType() &&
                !(draft.function.isTemplateInstantiation() && isSharedWithOtherUnits(draft.function)),
            Refusal::InstancesDiffer);
    replaceWithFloats(draft, promotion.constants);
  });
}

/// Plans `replace` for those of the finding's powers that it fits, if there are any.
static void planForPowers(Planner &planner, const Twine &action, bool (*fits)(const CallExpr &, const ASTContext &),
                          void (*replace)(Draft &, const CallExpr &)) {
  if (llvm::any_of(planner.finding->sites, [&](SiteId site) {
        return fits(*cast<CallExpr>(planner.view.site(site).stmt), planner.view.ast());
      }))
    planForSites(planner, action, [&](Draft &draft, const Expr &power) {
      if (fits(cast<CallExpr>(power), draft.ast))
        replace(draft, cast<CallExpr>(power));
    });
}

void productsForPowers(Planner &planner) {
  planForPowers(planner, "multiply in place of the power", isWholePower, replaceWithProducts);
}

void exponentialsForPowers(Planner &planner) {
  planForPowers(planner, "call `exp2` in place of the power", isPowerOfTwo, replaceWithExponential);
}

void reciprocalsForDivisions(Planner &planner) {
  planForSites(planner, "multiply by reciprocals", [](Draft &draft, const Expr &division) {
    if (sharesReciprocal(division, draft))
      replaceWithReciprocal(draft, cast<BinaryOperator>(division));
  });
}

void tableForTests(Planner &planner) {
  if (const FunctionDecl &function = planner.functionAt(planner.finding->sites.front()); &function != &planner.kernel)
    planner.planIn(function, "look the value up in a table", replaceWithTable);
}

void nativeAtomic(Planner &planner) {
  if (const FunctionDecl &function = planner.functionAt(planner.finding->sites.front()); &function != &planner.kernel)
    planner.planIn(function, "call `atomicAdd` in place of the loop", replaceWithAtomicAdd);
}

} // namespace warplint::recipes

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

void productsForPowers(Planner &planner) {
  if (llvm::none_of(planner.finding->sites, [&](SiteId site) {
        return isWholePower(*cast<CallExpr>(planner.view.site(site).stmt), planner.view.ast());
      }))
    return;
  planForSites(planner, "multiply in place of the power", [](Draft &draft, const Expr &power) {
    if (isWholePower(cast<CallExpr>(power), draft.ast))
      replaceWithProducts(draft, cast<CallExpr>(power));
  });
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

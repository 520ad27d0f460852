// Recipes that leave out accesses, or let them overlap.
#include "checks/facts/Statements.h"
#include "checks/measure/Iterations.h"
#include "checks/recipes/Recipes.h"
#include "checks/transform/Hazards.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint::recipes {

using namespace clang;
using namespace steps;

void distinctBuffers(Planner &planner) {
  // With one store at a thread's end, the compiler has nothing to move.
  const auto isRepeatedStore = [&](const auto &access) {
    return access.second.space == Space::Global && access.second.kind == Event::Kind::Store;
  };
  if (planner.finding ||
      (!planner.run.traces.front().loops.empty() && llvm::any_of(planner.run.accesses, isRepeatedStore)) ||
      llvm::count_if(planner.run.accesses, isRepeatedStore) > 1)
    planner.plan("mark the pointers `__restrict__`", promiseDistinctBuffers);
}

void sumsInRegisters(Planner &planner) {
  const Site &site = planner.view.site(planner.finding->sites.front());
  if (site.context != 0)
    return;
  planner.plan("keep the element in a local variable", [&](Draft &draft) {
    const Stmt &own = draft.own(*site.stmt);
    const std::vector<const Stmt *> around = loopsAround(own, draft);
    const auto *written = dyn_cast_or_null<ForStmt>(isLoop(own) ? &own : around.empty() ? nullptr : around.front());
    const std::optional<CountedLoop> loop = written ? CountedLoop::read(*written, draft.forms) : std::nullopt;
    require(loop.has_value(), Refusal::OtherForm);
    std::vector<const Expr *> elements;
    // An element behind a condition may not exist.
    for (const MemoryAccess &access : Effects::of(*written->getBody(), draft.forms).accesses)
      if (const Expr &element = *access.site->IgnoreParens();
          access.kind == MemoryAccess::Kind::Write && element.isLValue() && element.getType()->isArithmeticType() &&
          !isa<CallExpr>(element) && alwaysRuns(*written->getBody(), element) &&
          isInvariant(element, *written, draft.overlaps, draft.forms))
        elements.push_back(&element);
    require(!elements.empty(), Refusal::OtherForm);
    privatise(draft, elements, *loop);
  });
}

void arraysInRegisters(Planner &planner) {
  planner.plan("unroll the loops over the array, so that it can stay in registers", [&](Draft &draft) {
    std::vector<const ArraySubscriptExpr *> elements;
    for (const SiteId site : planner.finding->sites) {
      const auto *element = dyn_cast<ArraySubscriptExpr>(planner.view.site(site).stmt);
      require(element != nullptr, Refusal::OtherForm);
      elements.push_back(&draft.own(*element));
    }
    splitOverArray(draft, elements);
  });
}

/// The long loop that loads most, and the innermost of such; unset if there is none.
static std::optional<std::pair<SiteId, LoopObservation>> busiestLoopOf(const Planner &planner, bool maySynchronise) {
  constexpr double kLeastTrips = 16;
  const std::map<SiteId, LoopObservation> loops = measureIterations(planner.run.traces);
  const auto loadsIn = [&](const std::pair<const SiteId, LoopObservation> &own) {
    const LoopObservation &loop = own.second;
    double requests = 0;
    for (const auto &[site, access] : planner.run.accesses)
      requests += access.kind == Event::Kind::Load && access.space == Space::Global && loop.sites.contains(site)
                      ? access.requests
                      : 0;
    const bool counts =
        (maySynchronise || !loop.hasSync) && loop.trips >= kLeastTrips && isLoop(*planner.view.site(own.first).stmt);
    return std::pair(counts ? requests : 0, -static_cast<double>(loop.sites.size()));
  };
  const auto busiest = llvm::max_element(loops, [&](const auto &a, const auto &b) { return loadsIn(a) < loadsIn(b); });
  return busiest == loops.end() || loadsIn(*busiest).first == 0 ? std::nullopt : std::optional(*busiest);
}

void unrolledLoads(Planner &planner) {
  const auto busiest = busiestLoopOf(planner, /*maySynchronise=*/false);
  if (!busiest)
    return;
  const auto &[site, loop] = *busiest;
  // Where few threads run it, they have registers to spare.
  const int64_t factor = loop.threads <= kWarp && loop.trips > 1024 ? 64 : 16;
  planner.planIn(planner.functionAt(site),
                 llvm::formatv("unroll the loop {0} times, so that its loads overlap", factor),
                 [&](Draft &draft) { splitByUnrolling(draft, draft.own(*planner.view.site(site).stmt), factor); });
}

void prefetchedLoads(Planner &planner) {
  constexpr size_t kMostLoads = 8;
  const auto busiest = busiestLoopOf(planner, /*maySynchronise=*/true);
  const Scenario &scenario = planner.run.scenario;
  // More warps would hide the wait.
  if (!busiest ||
      2 * static_cast<double>(scenario.blocks() * scenario.threads()) > planner.view.target.threadCapacity())
    return;
  const Stmt &loop = *planner.view.site(busiest->first).stmt;
  llvm::SetVector<const Expr *> loads;
  for (const auto &[site, access] : planner.run.accesses)
    if (const auto *element = dyn_cast<Expr>(planner.view.site(site).stmt);
        element && canPrefetch(*element) && access.kind == Event::Kind::Load && access.space == Space::Global &&
        !isGather(access) && holds(&loop, *element) && Editor(planner.view.ast()).canEdit(element->getSourceRange()) &&
        llvm::none_of(loads, [&](const Expr *other) { return isSameCode(*other, *element, planner.view.ast()); }))
      loads.insert(element);
  if (loads.empty() || loads.size() > kMostLoads)
    return;
  planner.planIn(planner.functionAt(busiest->first), "prefetch what later iterations load", [&](Draft &draft) {
    stageByPrefetching(draft, draft.own(loop),
                       llvm::map_to_vector(loads, [&](const Expr *load) { return &draft.own(*load); }));
  });
}

} // namespace warplint::recipes

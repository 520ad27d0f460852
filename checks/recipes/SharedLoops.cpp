// Recipes that give a thread's loop to several.
#include "checks/facts/Statements.h"
#include "checks/measure/Iterations.h"
#include "checks/recipes/Recipes.h"

namespace warplint::recipes {
namespace {

using namespace clang;
using namespace steps;
using Loops = std::vector<const ForStmt *>;

/// The long loops, from the innermost: those that the finding is about, and the others that walk along a row.
std::pair<Loops, Loops> longLoopsOf(const Planner &planner, double leastTrips = kWarp / 2.0) {
  const Diagnosis *finding = planner.finding;
  std::multimap<size_t, std::pair<const ForStmt *, bool>> bySize;
  for (const auto &[site, loop] : measureIterations(planner.run.traces)) {
    const auto *written = dyn_cast<ForStmt>(planner.view.site(site).stmt);
    const bool isAtFault = !finding || (finding->sharedLoops.empty() ? loop.sites.contains(finding->sites.front())
                                                                     : llvm::is_contained(finding->sharedLoops, site));
    const bool walks = llvm::any_of(planner.run.accesses, [&](const auto &access) {
      return loop.sites.contains(access.first) && access.second.runLength > 2;
    });
    if (written && (isAtFault || walks) && loop.trips >= leastTrips)
      bySize.emplace(loop.sites.size(), std::pair(written, isAtFault));
  }
  std::pair<Loops, Loops> loops;
  for (const auto &[loop, isAtFault] : llvm::make_second_range(bySize))
    (isAtFault ? loops.first : loops.second).push_back(loop);
  return loops;
}

/// Those that can be shared, and lie in no other that is taken. Where there is none, the first, so that a step says
/// why.
template <typename Range>
Loops apartAmong(const Range &candidates, const Loops &beside, Sharers sharers, Planner &planner) {
  Loops loops;
  const auto take = [&](const ForStmt *loop) {
    if (llvm::none_of(loops, [&](const ForStmt *other) { return holds(loop, *other) || holds(other, *loop); }) &&
        planner.isParallel(*loop, sharers))
      loops.push_back(loop);
  };
  llvm::for_each(candidates, take);
  if (loops.empty())
    return {*candidates.begin()};
  llvm::for_each(beside, take);
  return loops;
}

std::vector<ParallelLoop> ownLoops(const Loops &loops, Sharers sharers, Draft &draft) {
  std::vector<ParallelLoop> own;
  for (const ForStmt *loop : loops)
    own.push_back(draft.parallelLoop(draft.own(*loop), Carried::Nothing, sharers));
  return own;
}

void share(llvm::ArrayRef<ParallelLoop> loops, const Stmt &code, const Group &group, Draft &draft) {
  for (const ParallelLoop &loop : loops) {
    combineRunningSums(draft, loop, group);
    split(draft, loop, group);
    combine(draft, loop, group);
    // Lanes with a trip less would be in another copy of an unrolled body, and each shuffle would wait for them.
    if (!loop.runningSums.empty())
      splitByUnrolling(draft, *loop.loop, 1);
  }
  bindStoresToFirstLane(draft, code, loops, group);
}

} // namespace

void lanesForEachItem(Planner &planner) {
  // Four lanes suit short loops, and leave eight neighbouring items a sector of their own.
  constexpr int64_t kFewLanes = 4;
  const bool areShort = longLoopsOf(planner).first.empty();
  const auto [atFault, beside] = areShort ? longLoopsOf(planner, kFewLanes) : longLoopsOf(planner);
  const int64_t width = planner.run.scenario.block[0], most = width == 1 ? kWarp : std::min(width & -width, kWarp);
  if (atFault.empty() || most < kFewLanes)
    return;
  const auto add = [&](const Loops &loops, int64_t lanes) {
    planner.plan("give each item " + (lanes == kWarp ? "a warp" : std::to_string(lanes) + " lanes"), [&](Draft &draft) {
      const std::vector<ParallelLoop> own = ownLoops(loops, Sharers::Lanes, draft);
      share(own, *draft.kernel.getBody(), bindToLanes(draft, lanes), draft);
    });
  };
  const Loops inner = apartAmong(atFault, beside, Sharers::Lanes, planner);
  if (!areShort) {
    add(inner, most);
    add(apartAmong(llvm::reverse(atFault), beside, Sharers::Lanes, planner), most);
  }
  if (width > 1)
    add(inner, kFewLanes);
}

void firstWarpSharesLoop(Planner &planner) {
  const auto *loop = dyn_cast<ForStmt>(planner.view.site(planner.finding->sites.front()).stmt);
  for (const Stmt *stmt : statementsOf(*planner.kernel.getBody()))
    if (loop && isa<IfStmt>(stmt) && holds(stmt, *loop))
      planner.plan("let the block's first warp share the loop", [&](Draft &draft) {
        const IfStmt &branch = draft.own(*cast<IfStmt>(stmt));
        const std::vector<ParallelLoop> own = ownLoops({loop}, Sharers::Lanes, draft);
        share(own, *branch.getThen(), bindToFirstWarp(draft, branch, own), draft);
      });
}

void blocksShareLoop(Planner &planner) {
  constexpr double kMostCopies = 256;
  const Scenario &scenario = planner.run.scenario;
  const Diagnosis *finding = planner.finding;
  const double room =
      finding ? finding->factor
              : 2 * planner.view.target.threadCapacity() / static_cast<double>(scenario.blocks() * scenario.threads());
  const auto copies = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::min(room, kMostCopies))));
  Loops atFault = longLoopsOf(planner).first;
  std::erase_if(atFault, [&](const ForStmt *loop) { return !holds(planner.kernel.getBody(), *loop); });
  if (atFault.empty() || copies < 2 || (finding && finding->sharedLoops.empty()))
    return;
  planner.plan(llvm::formatv("let {0} times the blocks share the loop", copies),
               [&, loops = apartAmong(llvm::reverse(atFault), {}, Sharers::Any, planner)](Draft &draft) {
                 std::vector<ParallelLoop> own = ownLoops(loops, Sharers::Any, draft);
                 // The loops after one, such as that for a remainder, must not be repeated either.
                 const Stmt &first = draft.text.wholeOf(*own.front().loop);
                 for (const std::vector<const Stmt *> all = statementsOf(*draft.parentOf(first));
                      const Stmt *later :
                      llvm::ArrayRef(all).drop_until([&](const Stmt *stmt) { return stmt == &first; }))
                   if (isa<ForStmt>(later) &&
                       llvm::none_of(own, [&](const ParallelLoop &loop) { return holds(later, *loop.loop); }))
                     own.push_back(draft.parallelLoop(*cast<ForStmt>(later)));
                 const Group group = bindToGridCopies(draft, own, copies);
                 for (const ParallelLoop &loop : own)
                   split(draft, loop, group);
               });
}

} // namespace warplint::recipes

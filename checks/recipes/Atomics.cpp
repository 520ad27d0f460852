// Recipes that add up ahead of atomics.
#include "checks/facts/Statements.h"
#include "checks/measure/Spans.h"
#include "checks/recipes/Recipes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint::recipes {

using namespace clang;
using namespace steps;

/// Whether some warp makes it with more than one lane. If none does, the warp has added up already.
static bool isMadeByLanes(const Observations &run, SiteId site) {
  return llvm::any_of(run.traces, [&](const Trace &trace) {
    return llvm::any_of(trace.events, [&](const Event &event) {
      return event.site == site && event.isAccess() && std::popcount(event.lanes) > 1;
    });
  });
}

void sumsAheadOfAtomics(Planner &planner) {
  // Lanes may meet on made-up data and not on real, and a table's copy helps either way.
  if (!planner.plans.empty() && !planner.run.isOnOwnData)
    return;
  llvm::MapVector<const FunctionDecl *, llvm::SetVector<const CallExpr *>> atomics;
  for (const SiteId site : planner.finding ? llvm::to_vector(planner.finding->sites)
                                           : llvm::to_vector_of<SiteId>(llvm::make_first_range(planner.run.accesses)))
    if (const auto *call = dyn_cast<CallExpr>(planner.view.site(site).stmt);
        builtinNameOf(call) == "atomicAdd" && isMadeByLanes(planner.run, site))
      atomics[&planner.functionAt(site)].insert(call);
  for (const auto &[function, calls] : atomics) {
    const auto ownCalls = [&](Draft &draft) {
      return llvm::map_to_vector(calls, [&](const CallExpr *call) { return &draft.own(*call); });
    };
    if (function == &planner.kernel)
      planner.plan("add up in each warp first", [&](Draft &draft) { combineAtConvergence(draft, ownCalls(draft)); });
    planner.planIn(*function, "add up in a local variable first", [&](Draft &draft) {
      for (const CallExpr *atomic : ownCalls(draft))
        privatiseAtomic(draft, *atomic);
    });
    planner.planIn(*function, "let the lanes that go to one address add up first",
                   [&](Draft &draft) { combineAmongPeers(draft, ownCalls(draft)); });
  }
}

void totalsOverBlocks(Planner &planner) {
  constexpr double kMostBlocks = 32, kFewestBlocks = 4;
  const Scenario &scenario = planner.run.scenario;
  llvm::SetVector<const CallExpr *> calls;
  for (const auto &[site, access] : planner.run.accesses)
    if (const auto *call = dyn_cast<CallExpr>(planner.view.site(site).stmt);
        builtinNameOf(call) == "atomicAdd" && access.space == Space::Global && access.from.isExact() &&
        !access.from.followsBlock() && !access.from.followsThread() && &planner.functionAt(site) == &planner.kernel)
      calls.insert(call);
  // The blocks that are left must fill the GPU.
  const double room =
      std::min(static_cast<double>(scenario.blocks() * scenario.threads()) / planner.view.target.threadCapacity(),
               static_cast<double>(scenario.grid[0]));
  const auto blocks = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(scenario.gridSampled ? kFewestBlocks : std::min(room, kMostBlocks))));
  if (!calls.empty() && static_cast<double>(blocks) >= kFewestBlocks)
    planner.plan(
        llvm::formatv("let each block do the work of {0}, and add to the total once", blocks), [&](Draft &draft) {
          privatiseTotals(draft, llvm::map_to_vector(calls, [&](const CallExpr *call) { return &draft.own(*call); }),
                          blocks);
        });
}

void privateTable(Planner &planner) {
  constexpr double kLargestBytes = 32 << 10, kUpdatesOfEntry = 8, kMostBlocks = 64;
  // Made-up data may reach only a few of them.
  const int64_t fewestEntries = planner.run.isOnOwnData ? 256 : 1024;
  const Observations &run = planner.run;
  std::map<SiteId, Span> spans;
  for (const Trace &trace : run.traces)
    coverSites(trace, spans);
  struct Table {
    double bytes = 0, updates = 0;
    unsigned width = 1;
  };
  std::map<RegionId, Table> tables;
  for (const auto &[site, access] : run.accesses)
    if (const auto *call = dyn_cast<CallExpr>(planner.view.site(site).stmt);
        builtinNameOf(call) == "atomicAdd" && access.space == Space::Global && spans.contains(site) &&
        (access.from.isLaneData() || (access.from.followsThread() && !access.from.followsBlock()))) {
      Table &table = tables[access.region];
      table.bytes = std::max(table.bytes, access.footprint.value_or(spans[site].bytes()));
      table.updates += access.requests * kWarp;
      table.width = access.worst.width;
    }
  const Scenario &scenario = run.scenario;
  for (const auto &[region, table] : tables) {
    const auto argument = llvm::find_if(
        scenario.arguments, [&, region](const Argument &own) { return own.name == planner.view.region(region).name; });
    if (table.bytes > kLargestBytes || table.width == 0 || argument == scenario.arguments.end())
      continue;
    const auto entries =
        std::max(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(table.bytes) / table.width)), fewestEntries);
    // A copy is repaid by several updates of each entry, but the blocks that are left must fill the GPU.
    const double room = scenario.gridSampled ? kMostBlocks
                                             : static_cast<double>(scenario.blocks() * scenario.threads()) /
                                                   planner.view.target.threadCapacity(),
                 wanted = kUpdatesOfEntry * static_cast<double>(entries) / table.updates;
    const auto blocks = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(
        std::clamp(std::min({wanted, room, static_cast<double>(scenario.grid[0])}), 1.0, kMostBlocks))));
    for (const int64_t each : {int64_t{1}, blocks})
      planner.plan("give each block a copy of the table in shared memory" +
                       (each > 1 ? ", and the work of " + std::to_string(each) : ""),
                   [&](Draft &draft) {
                     require(argument->parameter < draft.kernel.getNumParams(), Refusal::InstancesDiffer);
                     privatiseTable(draft, {draft.kernel.getParamDecl(argument->parameter), argument->offset},
                                    entries * table.width, each);
                   });
  }
}

} // namespace warplint::recipes

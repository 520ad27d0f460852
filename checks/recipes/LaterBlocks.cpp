// A block waits for its loads, and a multiprocessor holds too few blocks to keep the memory busy. So each block asks
// for what the one that will take its place is to load.
#include "checks/recipes/Recipes.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::recipes {
namespace {

using namespace clang;
using namespace steps;

/// The first blocks get nothing from it, and the last ask in vain.
constexpr int64_t kLeastWaves = 3;

/// The address that each load of global memory has first, where no data has a part in it.
llvm::MapVector<SiteId, int64_t> firstAddressesOf(const Observations &run) {
  llvm::MapVector<SiteId, int64_t> addresses;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (const Access *access = event.kind == Event::Kind::Load ? &trace.accessOf(event) : nullptr;
          access && access->space == Space::Global && access->isIssued() && access->address.from.isExact())
        addresses.try_emplace(event.site, trace.valueOf(access->address).at(std::countr_zero(event.lanes)));
  return addresses;
}

/// Two blocks, of which the second starts about `lead` blocks later; unset if no axis of the grid is long enough.
std::optional<std::array<Scenario, 2>> blocksApart(const Scenario &scenario, int64_t lead) {
  // Blocks start in the order of x, y and z. A step along the slowest axis keeps the shape of a tile.
  unsigned axis = 0;
  int64_t faster = 1;
  for (; axis < 2 && faster * scenario.grid[axis] <= kLeastWaves * lead; ++axis)
    faster *= scenario.grid[axis];
  const int64_t step = llvm::divideCeilSigned(lead, faster);
  if (scenario.grid[axis] < kLeastWaves * step)
    return std::nullopt;
  std::array pair{scenario, scenario};
  pair[0].blockIndex[axis] = scenario.grid[axis] / kLeastWaves;
  pair[1].blockIndex[axis] = pair[0].blockIndex[axis] + step;
  return pair;
}

/// A load whose address moves by `distance` from a block to the one that takes its place.
struct Stream {
  SiteId site;
  int64_t address, distance;
};

/// One load asks for all that its neighbours will need: those within its distance, or within `reach`.
std::vector<Stream> leadersOf(llvm::ArrayRef<Stream> streams, int64_t reach) {
  std::vector<Stream> leaders;
  for (const Stream &stream : streams)
    if (leaders.empty() || leaders.back().address - stream.address >= std::max(std::abs(stream.distance), reach))
      leaders.push_back(stream);
  return leaders;
}

} // namespace

void prefetchForLaterBlocks(Planner &planner) {
  constexpr size_t kMostLoads = 8;
  constexpr double kShareOfCache = 0.25, kMiB = 1 << 20;
  const KernelView &view = planner.view;
  const Estimate estimate = view.estimate(planner.run);
  const int64_t resident = estimate.occupancy.blocks * view.target.gpu.processors;
  const Scenario &scenario = planner.run.scenario;
  // What is fetched must still be in the cache when its block comes. A block that loads much also lasts long, so one
  // that starts only a little later is far enough behind.
  const double room = kShareOfCache * view.target.gpu.cacheMiB * kMiB;
  const auto lead = static_cast<int64_t>(
      std::min(static_cast<double>(resident), room * estimate.blocks / std::max(estimate.dramBytes, 1.0)));
  const auto pair = lead >= view.target.gpu.processors && scenario.blocks() >= kLeastWaves * resident
                        ? blocksApart(scenario, lead)
                        : std::nullopt;
  if (!pair)
    return;
  const auto now = firstAddressesOf(view.exploration.runAgain(planner.run, pair->front())),
             later = firstAddressesOf(view.exploration.runAgain(planner.run, pair->back()));

  std::vector<Stream> streams;
  for (const auto [site, address] : now)
    if (const auto *load = dyn_cast<Expr>(view.site(site).stmt); load && canPrefetch(*load) &&
                                                                 Editor(view.ast()).canEdit(load->getSourceRange()) &&
                                                                 later.lookup(site) != address && later.contains(site))
      streams.push_back({site, address, later.lookup(site) - address});
  // The load that is furthest on comes to each element first.
  llvm::sort(streams, [](const Stream &a, const Stream &b) {
    return std::tie(a.address, b.site) > std::tie(b.address, a.site);
  });
  std::vector<Stream> leaders = leadersOf(streams, 0);
  // The planes of a stencil are far apart, but still in the cache when the others come to them.
  if (leaders.size() > kMostLoads)
    leaders = leadersOf(streams, static_cast<int64_t>(room));

  llvm::MapVector<const FunctionDecl *, llvm::MapVector<const Expr *, int64_t>> byFunction;
  for (const Stream &stream : llvm::ArrayRef(leaders).take_front(2 * kMostLoads))
    byFunction[&planner.functionAt(stream.site)].try_emplace(cast<Expr>(view.site(stream.site).stmt), stream.distance);
  for (const auto &[function, distances] : byFunction)
    planner.planIn(*function, "prefetch what later blocks load", [&](Draft &draft) {
      std::vector<std::pair<const Expr *, int64_t>> own;
      for (const auto &[load, distance] : distances)
        own.emplace_back(&draft.own(*load), distance);
      stageForLaterBlocks(draft, own);
    });
}

} // namespace warplint::recipes

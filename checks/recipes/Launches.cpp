// Recipes that give a kernel more blocks, fewer or other ones.
#include "checks/facts/Coordinates.h"
#include "checks/launch/Symbols.h"
#include "checks/recipes/Recipes.h"
#include "checks/recipes/UsualSizes.h"
#include "checks/resources/ResourceChecks.h"

namespace warplint::recipes {
namespace {

using namespace steps;

/// More blocks would only slow such a launch down.
bool hasLaunchThatFillsGpu(const Planner &planner) {
  const KernelName name(symbolOf(planner.kernel));
  return llvm::any_of(planner.surroundings.recorded, [&](const RecordedLaunch &launch) {
    double threads = 1;
    for (const int64_t size : llvm::concat<const int64_t>(launch.grid, launch.block))
      threads *= static_cast<double>(size);
    return 2 * threads > planner.view.target.threadCapacity() && KernelName(launch.kernel) == name;
  });
}

void planBlocks(Planner &planner, const Dim3 &block) {
  if (llvm::all_of(llvm::zip(block, planner.run.scenario.block),
                   [](auto sizes) { return std::get<0>(sizes) == 0 || std::get<0>(sizes) == std::get<1>(sizes); }))
    return;
  planner.plan(
      llvm::formatv("launch blocks of {0:$[ by ]} threads",
                    llvm::iterator_range(llvm::ArrayRef(block).take_while([](int64_t size) { return size != 0; }))),
      [&](Draft &draft) { reshapeBlocks(draft, block); });
}

} // namespace

void largerGrid(Planner &planner) {
  const Scenario &scenario = planner.run.scenario;
  const std::optional<GridStrideLoop> stride = gridStrideLoopOf(planner.run);
  const double room = planner.finding ? planner.finding->factor
                                      : 4 * planner.view.target.threadCapacity() /
                                            static_cast<double>(scenario.blocks() * scenario.threads());
  const auto factor = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(room)));
  if (stride && factor >= 2 && (!planner.finding || !hasLaunchThatFillsGpu(planner)))
    planner.plan(llvm::formatv("launch {0} times the blocks", factor), [&](Draft &draft) {
      reshapeGrid(draft, stride->axis, factor);
      draft.plan.sharers = stride->loop->isOpen ? factor : 1;
    });
}

void smallerGrid(Planner &planner) {
  const Scenario &scenario = planner.run.scenario;
  const std::optional<GridStrideLoop> stride = gridStrideLoopOf(planner.run);
  for (const int64_t divisor : {32, 4})
    // What is left must still fill the GPU, and its last wave be a small part.
    if (stride && static_cast<double>(scenario.blocks() * scenario.threads()) >
                      4 * static_cast<double>(divisor) * planner.view.target.threadCapacity())
      planner.plan(llvm::formatv("launch {0} times fewer blocks", divisor),
                   [&](Draft &draft) { reshapeToFewerBlocks(draft, stride->axis, divisor); });
}

void otherBlocks(Planner &planner) {
  constexpr int64_t kFullBlock = 128;
  const Scenario &scenario = planner.run.scenario;
  const int64_t width = scenario.block[0];
  const bool isRow = width == scenario.threads(), isSmall = scenario.blocks() < 2 * planner.view.target.gpu.processors;
  if (!planner.finding && !isRow) {
    for (const Dim3 &block : scenario.block[2] == 1 ? std::vector<Dim3>{{32, 8}, {64, 4}, {16, 16}, {8, 32}}
                                                    : std::vector<Dim3>{{32, 4, 2}, {32, 4, 4}})
      planBlocks(planner, block);
    return;
  }
  if (!isRow)
    return;
  if (planner.finding ? planner.finding->cause == Cause::SmallGrid : isSmall) {
    // Smaller blocks reach more multiprocessors.
    if (width > kWarp)
      planBlocks(planner, {kWarp});
    return;
  }
  const size_t planned = planner.plans.size();
  const bool isPartial = planner.finding && planner.finding->cause == Cause::PartialWarp;
  for (const int64_t wider :
       isPartial ? std::vector{kFullBlock} : std::vector{2 * kFullBlock, kFullBlock, 4 * kFullBlock})
    planBlocks(planner, {wider});
  if (const auto rows = static_cast<int64_t>(std::bit_floor<uint64_t>(2 * kFullBlock / width));
      planner.plans.size() == planned && rows >= 4)
    planner.plan(llvm::formatv("pack {0} blocks into one", rows), [&](Draft &draft) { reshapeByPacking(draft, rows); });
}

void otherTeam(Planner &planner) {
  const Scenario &scenario = planner.run.scenario;
  const int64_t width = scenario.block[0];
  if (width != scenario.threads() || !Cooperation(planner.kernel).inBlock)
    return;
  // A grid that does not fill the GPU needs more threads. In one that does, fewer have less to add up.
  const bool isFull = static_cast<double>(scenario.blocks() * width) > 2 * planner.view.target.threadCapacity();
  for (const int64_t other : isFull ? std::array{width / 4, width / 2} : std::array{4 * width, 2 * width})
    if (other >= 2 * kWarp && other <= kMaxBlockThreads && other % kWarp == 0)
      planner.plan(llvm::formatv("launch blocks of {0} threads", other),
                   [&](Draft &draft) { reshapeTeam(draft, other); });
}

void severalBlocksEach(Planner &planner) {
  constexpr double kLeastShare = 0.2;
  const Scenario &scenario = planner.run.scenario;
  const Estimate estimate = planner.view.estimate(planner.run);
  if (estimate.units[Unit::BlockStart] < kLeastShare * estimate.units[estimate.bound()])
    return;
  for (const int64_t blocks : {16, 4}) {
    const unsigned axis = scenario.grid[0] >= 2 * blocks ? 0 : 1;
    if (scenario.grid[axis] >= 2 * blocks &&
        static_cast<double>(scenario.blocks() * std::max(scenario.threads(), 2 * kWarp)) >
            2 * static_cast<double>(blocks) * planner.view.target.threadCapacity())
      planner.plan(llvm::formatv("let each block do the work of {0}", blocks),
                   [&](Draft &draft) { bindToBlockLoop(draft, axis, blocks); });
  }
}

void severalItemsEach(Planner &planner) {
  constexpr int64_t kItems = 4;
  const Scenario &scenario = planner.run.scenario;
  if (static_cast<double>(scenario.blocks() * scenario.threads()) > 4 * kItems * planner.view.target.threadCapacity())
    planner.plan(llvm::formatv("give each thread {0} items, in a loop over the grid", kItems),
                 [&](Draft &draft) { bindToThreadLoop(draft, kItems); });
}

void interleavedThreads(Planner &planner) {
  // Lone threads get the same from more blocks side by side, unless they have a loop whose loads they can share.
  if (!Cooperation(planner.kernel).inBlock && planner.run.traces.front().loops.empty())
    return;
  for (const int64_t threads : {4, 2})
    planner.plan(llvm::formatv("let each thread do the work of {0} of its block, side by side", threads),
                 [&](Draft &draft) { bindToInterleavedThreads(draft, threads); });
}

void interleavedBlocks(Planner &planner) {
  const Scenario &scenario = planner.run.scenario;
  const int64_t resident = planner.view.estimate(planner.run).occupancy.blocks * planner.view.target.gpu.processors;
  for (const int64_t blocks : {4, 2})
    if (const unsigned axis = scenario.grid[0] >= 2 * blocks ? 0 : 1;
        scenario.grid[axis] >= 2 * blocks && scenario.blocks() >= blocks * resident)
      planner.plan(llvm::formatv("let each block do the work of {0}, side by side", blocks),
                   [&](Draft &draft) { bindToInterleavedBlocks(draft, axis, blocks); });
}

void interleavedItems(Planner &planner) {
  constexpr size_t kMostCoordinates = 4;
  constexpr double kLeastFill = 0.25;
  const Scenario &scenario = planner.run.scenario;
  const double fills =
      static_cast<double>(scenario.blocks() * scenario.threads()) / planner.view.target.threadCapacity();
  Forms forms(planner.view.ast());
  const std::optional<ItemWork> work = ItemWork::of(planner.kernel, forms);
  if (!work)
    return;
  const std::vector<Coordinate> all = coordinatesOf(*work, forms);
  // With known sizes the compiler also drops the path for short runs, and the registers that it takes.
  const UsualSizes usual = UsualSizes::of(planner, work->count);
  for (const size_t number : llvm::seq(std::min(all.size(), kMostCoordinates)))
    for (const int64_t length : {8, 4}) {
      // Runs along the innermost would set the lanes apart. What is left must still keep the GPU busy.
      const bool canShrink = fills / static_cast<double>(length) > kLeastFill;
      if (all[number].stride.empty() || (!canShrink && !work->loop))
        continue;
      const std::string action = llvm::formatv("let each thread take {0} items along `{1}`, side by side", length,
                                               all[number].variable->getName());
      planner.plan(action, [&](Draft &draft) { bindToInterleavedItems(draft, number, length, canShrink); });
      if (!usual.empty())
        planner.plan(action + ", and " + usual.action(), [&](Draft &draft) {
          bindToInterleavedItems(draft, number, length, canShrink);
          usual.specialise(draft);
        });
    }
}

void noIdleBlocks(Planner &planner) { planner.plan("launch only the blocks that have work", reshapeToItems); }

void fewerRegisters(Planner &planner) {
  const Estimate estimate = planner.view.estimate(planner.run);
  const Scenario &scenario = planner.run.scenario;
  constexpr int64_t kRegisters = 64 << 10, kFewest = 40;
  const int64_t resident = kRegisters / std::max<int64_t>(estimate.registers * scenario.threads(), 1),
                more = resident + std::max<int64_t>(resident / 3, 1);
  if (estimate.registers > kFewest && scenario.blocks() > more * planner.view.target.gpu.processors && more <= kWarp &&
      more * scenario.threads() <= planner.view.target.residentWarps * kWarp)
    planner.plan(llvm::formatv("bound the registers, so that {0} blocks fit a multiprocessor", more),
                 [&](Draft &draft) { promiseResidentBlocks(draft, more); });
}

} // namespace warplint::recipes

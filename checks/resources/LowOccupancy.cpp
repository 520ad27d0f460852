#include "checks/ast/Source.h"
#include "checks/measure/Alignment.h"
#include "checks/measure/Iterations.h"
#include "checks/measure/Products.h"
#include "checks/program/Offload.h"
#include "checks/resources/ResourceChecks.h"
#include "checks/target/Occupancy.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

/// In microseconds: a known grid that ends sooner than this is hardly longer than its launch.
constexpr double kShortestGrid = 1;

struct Fault {
  Cause cause;
  Cure change;
  bool isCertain;
  std::string message;
  std::string cure;
  /// Set where the gain is that of a larger size than the sampled one.
  std::optional<Observations> grown;
  /// The loops that more blocks could share.
  std::vector<SiteId> loops;
};

/// Whether a launch has enough work for its shape to matter.
bool isBusy(const KernelView &view, const Observations &run) {
  return run.scenario.gridSampled || view.estimate(run).microseconds >= kShortestGrid;
}

std::optional<Fault> partialWarp(const KernelView &view, const Observations &run) {
  const int64_t threads = run.scenario.threads(),
                lanes = static_cast<int64_t>(llvm::alignTo(threads, view.target.warpSize));
  const double waste = static_cast<double>(lanes) / static_cast<double>(threads);
  // One thread for each of a few items is bookkeeping.
  if (waste < 1.1 || run.scenario.blocks() == 1 || !isBusy(view, run))
    return std::nullopt;
  const bool isTiny = 2 * threads <= view.target.warpSize;
  // Such a block is mostly a tile with its halo.
  const bool isTile = threads > 2 * view.target.warpSize && !run.syncs.empty();
  return Fault{Cause::PartialWarp,
               {.packing = static_cast<double>(packingFor(run.scenario))},
               // A dispatch has its small blocks for the smallest inputs.
               view.launch ? !view.launch->isBlockDispatched && !isTile : isTiny,
               view.say("a $block of {0} $thread{1} leaves {2} of its {3} lanes empty", threads,
                        threads == 1 ? "" : "s", lanes - threads, lanes),
               view.say("make the $block a multiple of the $warp, such as 128 or 256 $threads, with several items in "
                        "each if need be")};
}

bool hasMatrixProduct(const Observations &run) {
  return llvm::any_of(measureProducts(run.traces),
                      [](const auto &site) { return site.second.advances[0] && site.second.advances[1]; });
}

std::optional<Fault> fewResidentWarps(const KernelView &view, const Observations &run) {
  constexpr int64_t kFewWarps = 8;
  const int64_t bytes = view.exploration.sharedBytes(run.scenario);
  const Occupancy occupancy = occupancyOf(view.target, run.scenario.threads(), bytes);
  // Tiled products trade warps for tiles on purpose, and hide latency within a thread.
  if (occupancy.limiter != "shared memory" || occupancy.warps > kFewWarps || occupancy.blocks == 0 ||
      run.matrixFlops > 0 || hasMatrixProduct(run) || !measureAlignment(run.traces).empty() || !isBusy(view, run) ||
      (!run.scenario.gridSampled && run.scenario.blocks() <= occupancy.blocks * view.target.gpu.processors))
    return std::nullopt;
  return Fault{Cause::SharedMemory,
               {.packing = static_cast<double>(packingFor(run.scenario))},
               true,
               view.say("{0} KiB of $shared a $block leave room for {1} of an SM's {2} $warps, too few to hide latency",
                        bytes / 1024, occupancy.warps, view.target.residentWarps),
               view.say("use less $shared for each $thread: a smaller tile, or more $threads around the same one")};
}

/// The longest that has trips for more blocks to take, and those beside it that have too. None if the time goes
/// elsewhere.
std::vector<SiteId> loopsToSpread(const KernelView &view, const Observations &run, double copies) {
  constexpr double kFewestTrips = 4;
  std::vector<std::pair<SiteId, LoopObservation>> loops;
  for (const auto &[site, loop] : measureIterations(run.traces))
    if (loop.dependence <= LoopDependence::Reduction && loop.isCountable && loop.trips >= kFewestTrips)
      loops.emplace_back(site, loop);
  llvm::sort(loops, [](const auto &a, const auto &b) {
    return std::pair(b.second.trips, a.first) < std::pair(a.second.trips, b.first);
  });
  std::vector<SiteId> apart;
  for (const auto &own : loops)
    if (std::none_of(std::as_const(loops).data(), &own, [&](const auto &longer) {
          return longer.second.sites.contains(own.first) || own.second.sites.contains(longer.first);
        }))
      apart.push_back(own.first);
  const Cure sharing{.sharedLoops = {apart.begin(), apart.end()}, .sharers = std::max(copies, 1.0)};
  if (view.estimate(run).microseconds < view.thresholds.speedup * view.estimate(run, sharing).microseconds)
    apart.clear();
  return apart;
}

/// Of the longest loop that the grid's size bears on.
double tripsOverGrid(const Observations &run) {
  double trips = 1;
  for (const auto &[site, loop] : measureIterations(run.traces))
    trips = loop.from.hasGridSize() ? std::max(trips, loop.trips) : trips;
  return trips;
}

std::optional<Fault> smallGrid(const KernelView &view, const Observations &run) {
  // What was not run may fill the GPU, as a launch from the kernel does.
  if (!view.exploration.gap().empty())
    return std::nullopt;
  const Scenario &scenario = run.scenario;
  const unsigned processors = view.target.gpu.processors;
  const auto threads = static_cast<double>(scenario.blocks() * scenario.threads());
  const bool leavesProcessors = 2 * scenario.blocks() <= processors,
             mayStride =
                 llvm::any_of(run.traces.front().loops, [](const Loop &loop) { return loop.from.hasGridSize(); });
  const bool isSmall = leavesProcessors || (mayStride && threads <= kUnderfilled * view.target.threadCapacity());
  if (scenario.gridSampled || threads == 1 || !isSmall)
    return std::nullopt;
  std::optional<Observations> grown = growWork(view, run);
  const Observations &sized = grown ? *grown : run;
  if (view.estimate(sized).microseconds < kShortLaunch)
    return std::nullopt;
  // The kernel may assert that it has one block.
  Scenario doubled = sized.scenario;
  doubled.grid[0] *= 2;
  const Observations wider = view.exploration.runAgain(sized, doubled);
  // More blocks than the stride loops have trips would find nothing to do.
  const double trips = tripsOverGrid(sized);
  // A loop may count the grid's rounds, and work out each index from that.
  const bool strides = gridStrideLoopOf(run) || tripsOverGrid(wider) < trips;
  if (wider.isContradicted() || (!strides && !leavesProcessors))
    return std::nullopt;
  const double spread = std::floor(strides ? std::min(view.target.threadCapacity() / threads, trips)
                                           : processors / static_cast<double>(scenario.blocks()));
  const std::vector<SiteId> loops = strides ? std::vector<SiteId>() : loopsToSpread(view, sized, spread);
  // With no loop to share, only threads that have nothing to do with each other can be dealt to more blocks.
  const auto isOfBlock = [](const Loop &loop) { return loop.from.followsThread() && !loop.from.isLoaded(); };
  const double pieces = std::min(spread, std::floor(static_cast<double>(scenario.threads()) / view.target.warpSize));
  const bool splitsBlocks =
      !strides && loops.empty() && pieces >= 2 && run.syncs.empty() && view.exploration.sharedBytes(scenario) == 0 &&
      llvm::none_of(run.traces.front().loops, isOfBlock) &&
      llvm::any_of(run.accesses, [](const auto &access) { return access.second.from.followsBlock(); });
  const bool canSpread = strides || !loops.empty() || splitsBlocks;
  const std::string grid = view.say("a $grid of {0} $block{1}", scenario.blocks(), scenario.blocks() == 1 ? "" : "s");
  if (leavesProcessors)
    return Fault{
        Cause::SmallGrid,
        splitsBlocks ? Cure{.packing = 1 / pieces} : Cure{.spread = spread},
        (grown || run.isSized()) && canSpread,
        llvm::formatv("{0} leaves most of the GPU idle: the {1} has {2} SMs", grid, view.target.gpu.name, processors),
        view.say(
            splitsBlocks ? "launch the same $threads in smaller $blocks, so that more SMs get some"
            : canSpread
                ? "spread the work over more $blocks, a few for each SM"
                : "no loop here can be dealt to more $blocks; give one launch more items, or run it beside other work"),
        std::move(grown),
        loops};
  return Fault{Cause::FewWarps,
               {.spread = spread},
               true,
               view.say("{0} has {1:P0} of the $threads that the {2} holds, too few to hide latency", grid,
                        threads / view.target.threadCapacity(), view.target.gpu.name),
               view.say("launch {0} times the $blocks, which the loop over the $grid allows", formatCount(spread)),
               std::move(grown)};
}

/// Whether every size that the grid is made of also decides which blocks have work.
bool isGridTiedToGuards(const KernelView &view, const Observations &run) {
  if (!run.scenario.gridSampled || !view.launch)
    return !run.scenario.gridSampled && llvm::none_of(run.branches, [](const auto &branch) {
      return branch.second.from.followsBlock() && branch.second.from.isSampled();
    });
  const Launch &launch = *view.launch;
  uint64_t guarding = 0;
  for (const BranchObservation &branch : llvm::make_second_range(run.branches))
    guarding |= branch.from.followsBlock() ? branch.from.arguments() : 0;
  std::vector<TermId> bounds;
  for (const auto [index, argument] : llvm::enumerate(llvm::ArrayRef(run.scenario.arguments).take_front(64))) {
    if (!hasLane(guarding, index))
      continue;
    if (argument.parameter >= launch.arguments.size() ||
        !launch.arguments[argument.parameter].contains(argument.offset))
      return false;
    bounds.push_back(launch.arguments[argument.parameter].at(argument.offset));
  }
  const llvm::SmallBitVector differing = launch.terms.partsOf(launch.grid) ^ launch.terms.partsOf(bounds);
  return llvm::none_of(differing.set_bits(), [&](TermId part) { return launch.terms[part].isOpen(); });
}

std::optional<Fault> idleBlocks(const KernelView &view, const Observations &run) {
  const double busy = view.exploration.busyShare(run);
  if (busy > 0.5 || !isGridTiedToGuards(view, run) || view.estimate(run).microseconds < kShortLaunch)
    return std::nullopt;
  return Fault{Cause::IdleBlocks,
               {.started = busy},
               true,
               view.say("about {0:P0} of the $grid's {1} $blocks lie past the end of the data, and start only to leave",
                        1 - busy, run.scenario.blocks()),
               view.say("launch only the $blocks that have work")};
}

std::optional<Fault> shortBlocks(const KernelView &view, const Observations &run) {
  // Blocks of a usual size lose a little to their starts in any streaming kernel.
  constexpr double kLeastSpeedup = 1.5;
  const int64_t threads = run.scenario.threads();
  // How long a block runs must be known, and its size the author's to choose.
  const bool isOpen = !run.isSized() || run.hasLoopThatDataEnds() || !view.exploration.gap().empty() ||
                      llvm::any_of(run.branches, [](const auto &branch) { return branch.second.from.isSampled(); });
  if (isOpen || !view.launch || isOffload(view.kernel) || !view.target.isNvidia() ||
      threads % view.target.warpSize != 0 || view.exploration.busyShare(run) <= 0.5)
    return std::nullopt;
  const Cure packing{.packing = static_cast<double>(packingFor(run.scenario))};
  const Estimate estimate = view.estimate(run);
  if (estimate.bound() != Unit::BlockStart || estimate.microseconds < kShortLaunch ||
      estimate.microseconds < kLeastSpeedup * view.estimate(run, packing).microseconds)
    return std::nullopt;
  return Fault{Cause::ShortBlocks, packing, view.target.rates.isMeasured,
               view.say("$blocks of {0} $threads end sooner than the GPU can start new ones", threads),
               view.say("launch fewer $blocks with more work in each: more $threads, or several items for each")};
}

std::optional<Fault> manyRegisters(const KernelView &view, const Observations &run) {
  constexpr int64_t kFewWarps = 16, kRegisterFile = 1 << 16, kRegisterUnit = 8;
  // Giving up more than this share mostly spills.
  constexpr double kLeastKept = 0.75;
  const int64_t registers = view.launch && view.launch->recorded ? view.launch->recorded->registers : 0;
  const int64_t threads = run.scenario.threads();
  const Occupancy occupancy = occupancyOf(view.target, threads, view.exploration.sharedBytes(run.scenario), registers);
  const int64_t fewer = kRegisterFile /
                        ((occupancy.blocks + 1) * static_cast<int64_t>(llvm::alignTo(threads, view.target.warpSize))) /
                        kRegisterUnit * kRegisterUnit;
  if (occupancy.limiter != "registers" || occupancy.warps > kFewWarps || run.entry->mostThreads ||
      run.matrixFlops > 0 || static_cast<double>(fewer) < kLeastKept * static_cast<double>(registers) ||
      !measureProducts(run.traces).empty() || view.estimate(run).microseconds < kShortLaunch)
    return std::nullopt;
  return Fault{Cause::Registers,
               {.registers = fewer},
               true,
               view.say("{0} registers a $thread leave room for {1} of an SM's {2} $warps, too few to hide latency",
                        registers, occupancy.warps, view.target.residentWarps),
               llvm::formatv("hold the compiler to {0} with `__launch_bounds__({1}, {2})`", fewer, threads,
                             occupancy.blocks + 1)};
}

} // namespace

std::optional<Observations> growWork(const KernelView &view, const Observations &run) {
  constexpr int64_t kLargeSize = 1 << 20;
  const std::vector<Loop> &loops = run.traces.front().loops;
  const auto loop = llvm::find_if(loops, [&](const Loop &own) {
    return own.from.isSampled() && (own.from.hasGridSize() || own.from.followsThread());
  });
  if (loop == loops.end())
    return std::nullopt;
  if (loop->countedTrips * run.scenario.threads() >= kLargeSize || std::popcount(loop->from.arguments()) > 1)
    return run;
  return view.exploration.runAgain(
      run, view.exploration.resize(run, {.grown = kLargeSize, .arguments = loop->from.arguments()}));
}

std::optional<GridStrideLoop> gridStrideLoopOf(const Observations &run) {
  unsigned outerAxes = 0;
  std::optional<GridStrideLoop> longest;
  // An inner loop may start where an outer one's index says, so its own axis is the one that is new.
  for (const Loop &loop : run.traces.front().loops)
    if (const unsigned own = loop.from.blockAxes() & ~outerAxes; loop.from.hasGridSize() && own != 0) {
      outerAxes |= own;
      if (!longest || loop.iterations.size() > longest->loop->iterations.size())
        longest = {&loop, static_cast<unsigned>(std::countr_zero(own))};
    }
  return longest;
}

int64_t packingFor(const Scenario &scenario) {
  constexpr int64_t kFullBlock = 256;
  return std::max<int64_t>(
      std::min({std::max<int64_t>(kFullBlock / scenario.threads(), 2),
                scenario.gridSampled ? INT64_MAX : scenario.blocks(), kMaxBlockThreads / scenario.threads()}),
      1);
}

std::vector<Diagnosis> checkLowOccupancy(const KernelView &view) {
  const llvm::ArrayRef<Observations> runs = view.exploration.plainRuns();
  const Observations &run = runs.front();
  // With no launch in sight, a bound is the best that the block can be.
  const bool isBlockKnown =
      !run.scenario.blockSampled || (!view.launch && run.entry->mostThreads == run.scenario.threads());
  const bool isGuessed = runs.back().entry != run.entry;
  if (!isBlockKnown || (isGuessed && run.scenario.blockSampled) || run.accesses.empty())
    return {};
  std::optional<Fault> worst;
  Diagnosis finding;
  for (const auto find : {partialWarp, fewResidentWarps, smallGrid, idleBlocks, shortBlocks, manyRegisters}) {
    const std::optional<Fault> fault = find(view, run);
    if (!fault || llvm::any_of(runs, [&](const Observations &other) {
          return &other != &run && other.scenario.block == run.scenario.block && !find(view, other);
        }))
      continue;
    Diagnosis weighed = view.findingAt(run.accesses.begin()->first, run);
    view.weigh(weighed, fault->grown ? &*fault->grown : &run, fault->change);
    weighed.factor = fault->change.spread * fault->change.started;
    if (weighed.speedup > finding.speedup) {
      worst = fault;
      finding = std::move(weighed);
    }
  }
  if (!worst || (worst->cause > Cause::SmallGrid && finding.speedup < kLeastNotedSpeedup))
    return {};
  const Place kernel = placeOf(authorOf(view.kernel).getLocation(), view.ast());
  finding.place = view.launch ? view.launch->place : kernel;
  finding.sourceLine =
      view.launch ? view.launch->sourceLine : sourceLineAt(authorOf(view.kernel).getLocation(), view.ast());
  finding.subject = isOffload(view.kernel) ? finding.kernel : view.kernel.getNameAsString();
  finding.notes = {{kernel, "the kernel is `" + finding.kernel + "`"}};
  if (run.scenario.isAsScripted)
    finding.notes.push_back({finding.place, kAsScripted.str()});
  if (worst->grown)
    finding.notes.push_back(
        {finding.place, "the size of the work comes at run time; assumed a million elements or more"});
  finding.picture = {"arm", std::vector<int>(view.target.warpSize, -1)};
  std::fill_n(finding.picture.lanes.begin(), (run.scenario.threads() - 1) % view.target.warpSize + 1, 0);
  if (!worst->isCertain)
    finding.caveat = Caveat::Unsure;
  finding.sharedLoops = worst->loops;
  finding.cause = worst->cause;
  finding.message = worst->message;
  finding.help = worst->cure;
  return {finding};
}

} // namespace warplint

#include "checks/ast/Source.h"
#include "checks/measure/Alignment.h"
#include "checks/measure/Products.h"
#include "checks/resources/ResourceChecks.h"
#include "checks/target/Occupancy.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

/// In microseconds: a known grid that ends sooner than this is hardly longer than its launch.
constexpr double kShortestGrid = 1, kShortestSmallGrid = 10;

struct Fault {
  Cause cause;
  Cure change;
  bool isCertain;
  std::string message;
  llvm::StringRef cure;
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
  return Fault{
      Cause::PartialWarp,
      {.packing = static_cast<double>(packingFor(run.scenario))},
      isTiny || view.launch != nullptr,
      llvm::formatv("a block of {0} thread{1} leaves {2} of its {3} lanes empty", threads, threads == 1 ? "" : "s",
                    lanes - threads, lanes),
      "make the block a multiple of the warp, such as 128 or 256 threads, with several items in each if need be"};
}

std::optional<Fault> fewResidentWarps(const KernelView &view, const Observations &run) {
  constexpr int64_t kFewWarps = 8;
  const int64_t bytes = view.exploration.sharedBytes(run.scenario);
  const Occupancy occupancy = occupancyOf(view.target, run.scenario.threads(), bytes);
  // Tiled products trade warps for tiles on purpose, and hide latency within a thread.
  if (occupancy.limiter != "shared memory" || occupancy.warps > kFewWarps || occupancy.blocks == 0 ||
      run.matrixFlops > 0 || !measureProducts(run.traces).empty() || !measureAlignment(run.traces).empty() ||
      !isBusy(view, run) ||
      (!run.scenario.gridSampled && run.scenario.blocks() <= occupancy.blocks * view.target.gpu.processors))
    return std::nullopt;
  return Fault{
      Cause::SharedMemory,
      {.packing = static_cast<double>(packingFor(run.scenario))},
      true,
      llvm::formatv("{0} KiB of shared memory a block leave room for {1} of an SM's {2} warps, too few to hide latency",
                    bytes / 1024, occupancy.warps, view.target.residentWarps),
      "use less shared memory for each thread: a smaller tile, or more threads around the same one"};
}

std::optional<Fault> smallGrid(const KernelView &view, const Observations &run) {
  const Scenario &scenario = run.scenario;
  const unsigned processors = view.target.gpu.processors;
  if (scenario.gridSampled || 2 * scenario.blocks() > processors || scenario.blocks() * scenario.threads() == 1 ||
      view.estimate(run).microseconds < kShortestSmallGrid)
    return std::nullopt;
  const bool isWorkKnown = llvm::none_of(llvm::make_second_range(run.branches), [](const BranchObservation &branch) {
    return branch.mostTrips > 0 && branch.from.isOpen();
  });
  return Fault{Cause::SmallGrid,
               {.spread = static_cast<double>(processors / scenario.blocks())},
               isWorkKnown,
               llvm::formatv("a grid of {0} block{1} leaves most of the GPU idle: the {2} has {3} SMs",
                             scenario.blocks(), scenario.blocks() == 1 ? "" : "s", view.target.gpu.name, processors),
               "spread the work over more blocks, a few for each SM"};
}

} // namespace

int64_t packingFor(const Scenario &scenario) {
  constexpr int64_t kFullBlock = 256;
  return std::max<int64_t>(
      std::min({std::max<int64_t>(kFullBlock / scenario.threads(), 2),
                scenario.gridSampled ? INT64_MAX : scenario.blocks(), kMaxBlockThreads / scenario.threads()}),
      1);
}

std::vector<Finding> checkLowOccupancy(const KernelView &view) {
  const llvm::ArrayRef<Observations> runs = view.exploration.plainRuns();
  const Observations &run = runs.front();
  // With no launch in sight, a bound is the best that the block can be.
  const bool isBlockKnown =
      !run.scenario.blockSampled || (!view.launch && run.entry->mostThreads == run.scenario.threads());
  const bool isGuessed = runs.back().entry != run.entry;
  if (!isBlockKnown || (isGuessed && run.scenario.blockSampled) || run.accesses.empty())
    return {};
  std::optional<Fault> worst;
  Finding finding;
  for (const auto find : {partialWarp, fewResidentWarps, smallGrid}) {
    const std::optional<Fault> fault = find(view, run);
    if (!fault || llvm::any_of(runs, [&](const Observations &other) {
          return other.scenario.block == run.scenario.block && !find(view, other);
        }))
      continue;
    Finding weighed = view.findingAt(run.accesses.begin()->first, run);
    view.weigh(weighed, &run, fault->change);
    if (weighed.speedup > finding.speedup) {
      worst = fault;
      finding = std::move(weighed);
    }
  }
  if (!worst)
    return {};
  const Place kernel = placeOf(view.kernel.getLocation(), view.ast());
  finding.place = view.launch ? view.launch->place : kernel;
  finding.sourceLine = view.launch ? view.launch->sourceLine : sourceLineAt(view.kernel.getLocation(), view.ast());
  finding.subject = view.kernel.getNameAsString();
  finding.notes = {{kernel, "the kernel is `" + finding.kernel + "`"}};
  finding.picture = {"arm", std::vector<int>(view.target.warpSize, -1)};
  std::fill_n(finding.picture.lanes.begin(), (run.scenario.threads() - 1) % view.target.warpSize + 1, 0);
  if (!worst->isCertain)
    finding.severity = Severity::Note;
  finding.cause = worst->cause;
  finding.message = worst->message;
  finding.help = worst->cure;
  return {finding};
}

} // namespace warplint

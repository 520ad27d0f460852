#include "checks/warp/explore/Blocks.h"

#include <cmath>

namespace warplint {
namespace {

constexpr unsigned kProbes = 10;
/// The steps that all probes of one kernel may take.
constexpr uint64_t kProbeSteps = 100'000;
/// Blocks whose work is within this factor are alike.
constexpr double kAlike = 1.15;

/// In events: what it takes to work out an index and leave.
constexpr double kIdleWork = 24;

bool isAlike(double a, double b) { return a < kAlike * b && b < kAlike * a; }

double workOf(const Trace &trace) {
  double work = 0;
  for (const Event &event : trace.events)
    work += event.isOnTheSide ? 0 : event.weight;
  return work;
}

/// By halving: between two warps whose work is alike, that of all others is taken to be so too.
double workOfBlock(Model &model, const KernelEntry &entry, const Scenario &scenario) {
  uint64_t spent = 0;
  const auto workOfWarp = [&](int64_t warp) {
    const Trace trace = runWarp(model, entry, scenario, warp, 1, {.favoursShortLoops = true});
    spent += trace.steps;
    return workOf(trace);
  };
  const int64_t last = (scenario.threads() - 1) / model.target.warpSize;
  std::map<int64_t, double> known{{0, workOfWarp(0)}};
  if (last > 0)
    known[last] = workOfWarp(last);
  double total = known[last];
  for (auto low = known.begin(); low->first < last;) {
    const auto high = std::next(low);
    const int64_t between = high->first - low->first;
    if (between > 1 && spent < kProbeSteps && !isAlike(low->second, high->second)) {
      known.emplace(low->first + between / 2, workOfWarp(low->first + between / 2));
    } else {
      total += low->second + static_cast<double>(between - 1) * (low->second + high->second) / 2;
      low = high;
    }
  }
  return total;
}

/// Irrational steps spread any number of probes evenly, and keep them off the diagonals.
std::array<double, 3> placeOfProbe(unsigned probe) {
  std::array<double, 3> place{0.618034, 0.414214, 0.732051};
  for (double &share : place)
    share = std::fmod(share * (probe + 1), 1);
  return place;
}

/// Along how many axes a probe's block is the first or the last.
unsigned edgesOf(unsigned probe, Scenario scenario) {
  BlockChoice{placeOfProbe(probe)}.applyTo(scenario);
  unsigned edges = 0;
  for (const auto [index, size] : llvm::zip(scenario.blockIndex, scenario.grid))
    edges += index == 0 || index == size - 1 ? 1 : 0;
  return edges;
}

/// Where a grid is far larger than its data: finds the last block along x that has work, which `idleAt` has not.
std::optional<BlockChoice> chooseAmongTheFirst(Model &model, const Observations &run, int64_t idleAt) {
  Scenario scenario = run.scenario;
  const auto workAt = [&](int64_t x) {
    scenario.blockIndex[0] = x;
    return workOf(runWarp(model, *run.entry, scenario, 0, 1, {}));
  };
  const double idle = workAt(idleAt), work = workAt(1);
  if (work < kAlike * idle)
    return std::nullopt;
  int64_t busy = 1;
  // An idle block is cheap to run, so the search comes from their side.
  for (int64_t beyond = idleAt; beyond - busy > 1 + busy / 8;) {
    const int64_t middle = std::max(busy == 1 ? beyond / 2 : (busy + beyond) / 2, busy + 1);
    (workAt(middle) > (work + idle) / 2 ? busy : beyond) = middle;
  }
  const double share = static_cast<double>(busy + 1) / static_cast<double>(scenario.grid[0]);
  return BlockChoice{{{share / 2, 0.5, 0.5}}, share + idle / work, 1, share};
}

} // namespace

std::optional<BlockChoice> chooseInsideData(Model &model, const Observations &run) {
  std::optional<BlockChoice> choice;
  double own = 0, total = 0, slowest = 0;
  unsigned probes = 0;
  for (uint64_t spent = 0; probes < kProbes && spent < kProbeSteps; ++probes) {
    const BlockChoice probe{placeOfProbe(probes)};
    Scenario scenario = run.scenario;
    probe.applyTo(scenario);
    const Trace trace = runWarp(model, *run.entry, scenario, 0, 1, {});
    spent += trace.steps;
    total += workOf(trace);
    slowest = std::max(slowest, workOf(trace));
    if (!choice && !trace.accesses.empty())
      std::tie(choice, own) = std::pair(probe, workOf(trace));
  }
  return choice ? std::optional(BlockChoice{choice->place, total / probes / own, slowest / own}) : std::nullopt;
}

void BlockChoice::applyTo(Scenario &scenario) const {
  for (unsigned axis = 0; place && axis < 3; ++axis)
    scenario.blockIndex[axis] = static_cast<int64_t>((*place)[axis] * static_cast<double>(scenario.grid[axis]));
}

/// The block whose work is the median.
static std::optional<BlockChoice> chooseTypical(Model &model, const Observations &run) {
  if (isSpecial({}, model, run))
    if (const std::optional<BlockChoice> choice = chooseAmongTheFirst(model, run, run.scenario.blockIndex[0]))
      return choice;
  const double own = workOf(run.traces.front());
  std::vector<std::pair<double, unsigned>> probes;
  for (uint64_t spent = 0; probes.size() < kProbes && spent < kProbeSteps;) {
    Scenario scenario = run.scenario;
    BlockChoice{placeOfProbe(probes.size())}.applyTo(scenario);
    const Trace trace = runWarp(model, *run.entry, scenario, 0, 1, {});
    spent += trace.steps;
    probes.emplace_back(workOf(trace), probes.size());
    if (probes.size() == 1 && isAlike(probes.front().first, own))
      return std::nullopt;
  }
  llvm::sort(probes);
  if (probes.back().first < kIdleWork && own > kAlike * probes.back().first && !run.accesses.empty())
    if (const std::optional<BlockChoice> choice = chooseAmongTheFirst(model, run, run.scenario.grid[0] - 1))
      return choice;
  const double total = llvm::sum_of(llvm::make_first_range(probes)), slowest = std::max(own, probes.back().first);
  // The typical block is the median by work. Where every probe all but idles, the work is in the first few blocks.
  const auto *typical = probes.data();
  double below = typical->first;
  while (below < total / 2)
    below += (++typical)->first;
  // A probe runs one warp, so it does not show a block at the edge whose other warps lie outside.
  for (const double median = typical->first; const auto &probe : probes)
    if (isAlike(probe.first, median) && edgesOf(probe.second, run.scenario) < edgesOf(typical->second, run.scenario))
      typical = &probe;
  const bool keepsOwn = isAlike(typical->first, own) || (typical->first < own / 2 && typical->first < kIdleWork);
  const double work = keepsOwn ? own : typical->first;
  const double mean =
      std::max(total / static_cast<double>(probes.size()), own / static_cast<double>(run.scenario.blocks()));
  return BlockChoice{keepsOwn ? std::nullopt : std::optional(placeOfProbe(typical->second)), mean / work,
                     slowest / work};
}

std::optional<BlockChoice> chooseBlock(Model &model, const Observations &run) {
  if (!run.scenario.isGridGiven || run.scenario.blocks() < 3 || 4 * run.traces.front().steps > kProbeSteps ||
      llvm::none_of(run.branches, [](const auto &branch) { return branch.second.from.followsBlock(); }))
    return std::nullopt;
  const std::optional<BlockChoice> typical = chooseTypical(model, run);
  // Where the grid's sizes have nothing to do with the data's, most blocks lie outside it and none of those is typical.
  if (Scenario scenario = run.scenario; typical && typical->place && scenario.gridSampled && !run.accesses.empty()) {
    typical->applyTo(scenario);
    if (runWarp(model, *run.entry, scenario, 0, 1, {}).accesses.empty())
      return std::nullopt;
  }
  const std::optional<BlockChoice> inside =
      run.accesses.empty() && (!typical || !typical->place) ? chooseInsideData(model, run) : std::nullopt;
  return inside ? inside : typical;
}

double meanWithLastBlocks(Model &model, const Observations &run) {
  // Along a longer axis the last blocks are too few to matter.
  constexpr int64_t kShortAxis = 32;
  if (!run.scenario.isGridGiven || run.scenario.gridSampled || 4 * run.traces.front().steps > kProbeSteps)
    return 1;
  unsigned guardedAxes = 0;
  for (const BranchObservation &branch : llvm::make_second_range(run.branches))
    guardedAxes |= branch.from.blockAxes();
  const double own = llvm::sum_of(llvm::map_range(run.traces, workOf));
  double mean = 1;
  for (const auto [axis, size] : llvm::enumerate(run.scenario.grid)) {
    if (!hasLane(guardedAxes, axis) || size > kShortAxis || run.scenario.blockIndex[axis] == size - 1)
      continue;
    Scenario scenario = run.scenario;
    scenario.blockIndex[axis] = size - 1;
    mean *= 1 - (1 - std::min(workOfBlock(model, *run.entry, scenario) / own, 1.0)) / static_cast<double>(size);
  }
  return mean;
}

bool isSpecial(const Dim3 &block, Model &model, const Observations &run) {
  constexpr double kFarMore = 8;
  const auto skipsWork = [](const Branch &branch) {
    return branch.from.followsBlock() && branch.isDecided && !branch.isSwitch &&
           (branch.arms[0].lanes == 0 ? !branch.arms[0].endsInJump
                                      : branch.arms[0].endsKernel && branch.arms[1].lanes == 0);
  };
  Scenario scenario = run.scenario;
  scenario.blockIndex = block;
  return scenario.blockIndex != run.scenario.blockIndex && llvm::any_of(run.traces.front().branches, skipsWork) &&
         workOf(runWarp(model, *run.entry, scenario, 0, 1, {})) > kFarMore * workOf(run.traces.front());
}

std::map<SiteId, Span> spansOfGrid(Model &model, const Observations &run) {
  std::map<SiteId, Span> spans;
  if (!run.scenario.isGridGiven)
    return spans;
  for (const Trace &trace : run.traces)
    coverSites(trace, spans);
  Scenario scenario = run.scenario;
  const auto coverBlock = [&](unsigned warp, auto indexIn) {
    llvm::transform(scenario.grid, scenario.blockIndex.begin(), indexIn);
    const Trace trace = runWarp(model, *run.entry, scenario, warp, 1, {});
    coverSites(trace, spans);
    return !trace.accesses.empty();
  };
  if (scenario.blocks() == 1)
    return spans;
  coverBlock(0, [](int64_t) { return int64_t{0}; });
  // The last block may be past the end of the data, in part or in whole.
  if (!coverBlock(run.traces.back().warp, [](int64_t size) { return size - 1; }) &&
      !coverBlock(0, [](int64_t size) { return size > 4 ? size - 2 : size - 1; }))
    spans.clear();
  return spans;
}

} // namespace warplint

#include "checks/warp/explore/Explorer.h"

#include "checks/warp/explore/OwnData.h"
#include "checks/warp/explore/Unreached.h"
#include "checks/warp/explore/Wishes.h"

#include <cmath>

namespace warplint {
using namespace clang;
namespace {

// Or a growing list of them would copy every trace.
static_assert(std::is_nothrow_move_constructible_v<Observations>);

/// A kernel this short has up to `kMostWarps` warps run; a longer one the first, a middle one and the last.
constexpr uint64_t kShortRun = 4000;
/// One this long does without the middle warp, if the steps of the other two are within this share of each other.
constexpr uint64_t kLongRun = 50'000;
constexpr double kAlikeSteps = 0.02;
constexpr int64_t kMostWarps = 8;
constexpr size_t kMostGroups = 12;
/// No further group of scenarios is started after this many steps.
constexpr uint64_t kExplorationSteps = 600'000;

bool afterFirstWarp(const Trace &) { return true; }

bool areLongAndAlike(const Trace &first, const Trace &last) {
  return first.steps > kLongRun &&
         std::abs(static_cast<double>(last.steps) / static_cast<double>(first.steps) - 1) < kAlikeSteps;
}

/// The size that bounds a loop over the grid, where it is so small that most of the grid is idle and no address needs
/// it as a row's length. A grid that is chosen for the GPU, and not for the data, is meant to go round several times.
uint64_t sizeOutrunByGrid(const Observations &run) {
  const Scenario &scenario = run.scenario;
  const std::vector<Loop> &loops = run.traces.front().loops;
  if (!scenario.isGridGiven || scenario.grid[0] != scenario.blocks() || loops.empty())
    return 0;
  const Provenance &from = loops.front().from;
  if (!from.hasGridSize() || !from.followsThread() || !std::has_single_bit(from.arguments()) ||
      llvm::any_of(run.accesses, [](const auto &access) { return access.second.from.arguments() != 0; }))
    return 0;
  const Argument &bound = scenario.arguments[std::countr_zero(from.arguments())];
  return bound.ground == Ground::None && 2 * bound.number < scenario.grid[0] * scenario.block[0] ? from.arguments() : 0;
}

/// Plausible blocks, likeliest first, for a kernel that reads these axes of the thread index.
std::vector<Dim3> shapesFor(uint32_t axes, const Dim3 &known, std::optional<int64_t> bound) {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (known[axis] > 1)
      axes |= 1U << axis;
  std::vector<Dim3> shapes;
  if (hasLane(axes, 2))
    shapes = {{32, 4, 2}, {8, 8, 4}, {8, 8, 8}, {4, 4, 4}};
  else if (axes == 1U << 1)
    shapes = {{32, 8, 1}, {1, 256, 1}, {32, 4, 1}};
  else if (hasLane(axes, 1))
    shapes = {{32, 8, 1}, {16, 16, 1}, {32, 4, 1}, {32, 2, 1}, {8, 8, 1}, {32, 32, 1}, {32, 1, 1}};
  else
    shapes = {{bound.value_or(256), 1, 1}, {128, 1, 1}, {64, 1, 1}, {32, 1, 1}, {512, 1, 1}, {1024, 1, 1}};

  std::vector<Dim3> fitting;
  for (Dim3 shape : shapes) {
    for (unsigned axis = 0; axis < 3; ++axis)
      shape[axis] = known[axis] > 0 ? known[axis] : shape[axis];
    if (llvm::all_of(shape, [](int64_t size) { return size > 0 && size <= kMaxBlockThreads; }) &&
        shape[0] * shape[1] * shape[2] <= std::min<int64_t>(bound.value_or(kMaxBlockThreads), kMaxBlockThreads) &&
        !llvm::is_contained(fitting, shape))
      fitting.push_back(shape);
  }
  return fitting.empty() ? std::vector<Dim3>{{32, 1, 1}} : fitting;
}

} // namespace

Exploration::Exploration(const Subject &subject, const Target &target, const ParseErrors &errors)
    : model(subject.instances.front().function->getASTContext(), target, errors) {

  std::vector<Observations> first;
  for (const KernelEntry &entry : subject.instances) {
    instances.push_back(
        {entry, Sampler(entry, subject.launch, subject.hints, subject.fallbackBlock, subject.usual), {}});
    runFirstGroup(instances.back(), first);
  }
  // Scenarios that cannot be real count only where there are no others.
  const auto isContradicted = [](const Observations &run) {
    return run.isContradicted() || run.scenario.breaksCondition;
  };
  if (!llvm::all_of(first, isContradicted))
    llvm::erase_if(first, isContradicted);
  if (const Launch *launch = subject.launch; launch && launch->counts) {
    slowestOnData = launch->counts->slowest;
    for (Observations &run : first) {
      run = runAgain(run, run.scenario, {.countsExecutions = true});
      applyCounts(*launch->counts, run, model);
    }
  }
  groups.push_back(std::move(first));
  // Guessed instances would each need their own wishes, and are guesses already.
  if (instances.size() == 1) {
    grantWishes(instances.front());
    reachLoops(instances.front());
  }
  addSpecialBlock();
}

void Exploration::addSpecialBlock() {
  Scenario scenario = plainRuns().front().scenario;
  llvm::SmallVector<Dim3, 2> ends{Dim3{}};
  if (!scenario.gridSampled && scenario.blocks() == scenario.grid[0] && !instances.front().choice)
    ends.push_back({scenario.grid[0] - 1, 0, 0});
  const Dim3 *special =
      llvm::find_if(ends, [&](const Dim3 &end) { return isSpecial(end, model, plainRuns().front()); });
  hasSpecialBlock = special != ends.end();
  if (!hasSpecialBlock)
    return;
  scenario.blockIndex = *special;
  groups.emplace_back().push_back(runAgain(plainRuns().front(), std::move(scenario)));
}

Observations Exploration::runBlock(const KernelEntry &entry, Scenario scenario, const RunOptions &options,
                                   llvm::function_ref<bool(const Trace &)> isEnough) const {
  std::vector<Trace> traces;
  const auto run = [&](int64_t warp, double weight) {
    traces.push_back(runWarp(model, entry, scenario, warp, weight, options));
    steps += traces.back().steps;
  };
  run(0, 1);
  const uint64_t first = traces.front().steps;
  const int64_t others = isEnough && isEnough(traces.front()) ? 0 : (scenario.threads() - 1) / model.target.warpSize;
  const int64_t samples = std::min(others, first <= kShortRun ? kMostWarps - 1 : 2);
  const double weight = static_cast<double>(others) / static_cast<double>(std::max<int64_t>(samples, 1));
  if (samples == 2) {
    run(others, weight);
    if (areLongAndAlike(traces.front(), traces.back())) {
      for (Event &event : traces.back().events)
        event.weight *= 2;
      for (double &count : llvm::make_second_range(traces.back().executions))
        count *= 2;
    } else {
      run((others / 2) | 1, weight);
      std::swap(traces[1], traces[2]);
    }
  } else {
    for (int64_t sample = 1; sample <= samples; ++sample)
      run(others * sample / samples, weight);
  }
  return {measureBlock(traces, model.target), &entry, std::move(scenario), std::move(traces)};
}

Observations Exploration::runSample(const Instance &instance, unsigned sample, const Dim3 &shape,
                                    const Pins &pins) const {
  Scenario scenario = instance.sampler.sample(sample, shape, pins);
  if (instance.choice)
    instance.choice->applyTo(scenario);
  return runBlock(instance.entry, std::move(scenario));
}

std::optional<Observations> Exploration::mend(Instance &instance, const Observations &run) {
  constexpr unsigned kMostTries = 6;
  const Trace &fault = *llvm::find_if(run.traces, [](const Trace &trace) { return trace.isContradicted; });
  unsigned tries = 0;
  for (const int64_t number : {fault.suspectLimit, fault.suspectLimit / 2})
    // The count that an array is for mostly comes after the size of the whole.
    for (unsigned index = std::min<size_t>(run.scenario.arguments.size(), 64);
         index-- > 0 && number > 0 && tries < kMostTries;) {
      if (!hasLane(fault.suspects, index) || !run.scenario.arguments[index].free)
        continue;
      ++tries;
      Observations mended = runSample(instance, 0, run.scenario.block, {{index, number}});
      if (!mended.isContradicted() && mended.accesses.size() * 2 > run.accesses.size()) {
        instance.pins = mended.scenario.pins;
        return mended;
      }
    }
  return std::nullopt;
}

Observations Exploration::runPilot(Instance &instance, const Dim3 &shape) {
  bool isVoid = false;
  const RunOptions noting{
      .onShareOfGrid = [&](uint64_t arguments) { return isVoid |= instance.sampler.treatAsTotals(arguments); }};
  const auto isEnough = [&](const Trace &first) {
    return !isVoid && first.steps > kLongRun &&
           shapesFor(first.threadAxes, instance.sampler.knownBlock(), instance.entry.mostThreads).front() != shape;
  };
  const uint64_t before = steps;
  while (true) {
    Observations pilot = runBlock(instance.entry, instance.sampler.sample(0, shape, {}), noting, isEnough);
    if (const uint64_t outrun = sizeOutrunByGrid(pilot))
      isVoid |= instance.sampler.treatAsTotals(outrun & ~instance.sampler.argumentsOfGrid());
    if (!std::exchange(isVoid, false))
      return pilot;
    // A void run is ended by using up its steps, which are no work done.
    steps = before;
  }
}

void Exploration::runFirstGroup(Instance &instance, std::vector<Observations> &group) {
  Sampler &sampler = instance.sampler;
  const KernelEntry &kernel = instance.entry;
  const Dim3 known = sampler.knownBlock();

  // A pilot run shows which axes the kernel reads.
  std::vector<Dim3> shapes = shapesFor(0, known, kernel.mostThreads);
  const Dim3 pilotShape = shapes.front();
  std::optional<Observations> pilot = runPilot(instance, pilotShape);
  unsigned axes = 0;
  for (const Trace &trace : pilot->traces)
    axes |= trace.threadAxes;
  shapes = shapesFor(axes, known, kernel.mostThreads);
  if (shapes.front() != pilotShape)
    pilot.reset();

  std::vector<Observations> runs;
  for (const Dim3 &shape : shapes) {
    runs.push_back(pilot ? std::move(*pilot) : runBlock(kernel, sampler.sample(0, shape, {})));
    pilot.reset();
    if (!runs.back().isContradicted())
      instance.shapes.push_back(shape);
    if (instance.shapes.size() == 2 || !llvm::is_contained(known, 0))
      break;
  }
  if (instance.shapes.empty()) {
    instance.shapes.push_back(shapes.front());
    if (std::optional<Observations> mended = mend(instance, runs.front()))
      runs.front() = std::move(*mended);
  }
  instance.choice = chooseBlock(model, runs.front());
  if (instance.choice && instance.choice->place)
    for (Observations &run : runs)
      run = runSample(instance, 0, run.scenario.block, run.scenario.pins);
  if (runs.front().accesses.empty() && findWork(instance, runs.front()))
    for (Observations &run : runs)
      run = runSample(instance, 0, run.scenario.block, instance.pins);
  if (sampler.hasSampledArguments())
    runs.push_back(runSample(instance, 1, instance.shapes.front(), instance.pins));
  else if (sampler.isBlockGiven() && runs.size() == 1)
    addBarriersOfLastBlock(runs.front());
  llvm::move(runs, std::back_inserter(group));
}

void Exploration::addBarriersOfLastBlock(Observations &interior) {
  if (llvm::all_of(interior.syncs, [](const auto &entry) { return entry.second.guards.empty(); }))
    return;
  Scenario scenario = interior.scenario;
  for (const auto [index, size] : llvm::zip(scenario.blockIndex, scenario.grid))
    index = size - 1;
  for (const auto &[site, sync] : runBlock(*interior.entry, std::move(scenario)).syncs)
    if (sync.splitBy && model.sites[site].kind == Site::Kind::Barrier)
      interior.syncs[site] = sync;
}

void Exploration::grantWishes(const Instance &instance) {
  std::vector<Pins> tried{instance.pins};
  std::map<SiteId, uint64_t> taken;
  for (size_t next = 0; next < groups.size(); ++next) {
    std::set<Wish> wishes;
    for (const Observations &run : groups[next]) {
      wishes.merge(wishesOf(run.traces));
      for (const auto &[site, branch] : run.branches)
        taken[site] |= branch.takenArms;
    }
    std::set<std::pair<SiteId, unsigned>> granted;
    for (const Wish &wish : wishes) {
      Pins pins = tried[next];
      if (groups.size() == kMostGroups || steps > kExplorationSteps)
        return;
      if ((wish.arm < 2 && hasLane(taken[wish.site], wish.arm)) || !granted.emplace(wish.site, wish.arm).second ||
          (model.sites[wish.site].kind == Site::Kind::Branch && isa<SwitchStmt>(model.sites[wish.site].stmt) &&
           pins.contains(wish.argument)))
        continue;
      pins[wish.argument] = wish.number;
      if (llvm::is_contained(tried, pins))
        continue;
      runBent(instance, pins);
      tried.push_back(std::move(pins));
    }
  }
}

void Exploration::runBent(const Instance &instance, const Pins &pins, bool isSought) {
  std::vector<Observations> group;
  group.reserve(instance.shapes.size() + 1);
  for (const Dim3 &shape : instance.shapes)
    group.push_back(runSample(instance, 0, shape, pins));
  group.push_back(runSample(instance, 1, instance.shapes.front(), pins));
  for (Observations &run : group)
    run.isSought = isSought;
  groups.push_back(std::move(group));
}

std::optional<Pins> Exploration::search(const Instance &instance, uint64_t arguments,
                                        llvm::function_ref<bool(const Observations &)> isReached) {
  constexpr unsigned kMostSearches = 32;
  // A count of all the work, a size that leaves a product within its type, a few, and one that leaves a remainder.
  for (const int64_t number : {1 << 22, 64, 2, 2047})
    for (uint64_t rest = arguments; rest != 0; rest &= rest - 1) {
      if (++searchesMade > kMostSearches || steps > kExplorationSteps)
        return std::nullopt;
      Pins pins = instance.pins;
      if (!pins.emplace(std::countr_zero(rest), number).second)
        continue;
      Scenario scenario = instance.sampler.sample(0, instance.shapes.front(), pins);
      if (scenario.breaksCondition)
        continue;
      if (instance.choice)
        instance.choice->applyTo(scenario);
      const Observations run = runBlock(instance.entry, std::move(scenario), {}, afterFirstWarp);
      if (!run.isContradicted() && isReached(run))
        return pins;
    }
  return std::nullopt;
}

bool Exploration::findWork(Instance &instance, const Observations &idle) {
  // A grid that is made up may be far larger than the data, so a block near its start comes first.
  if (Scenario scenario = idle.scenario; !scenario.isGridGiven) {
    const BlockChoice second{{{1.5 / static_cast<double>(scenario.grid[0]), 0, 0}}};
    second.applyTo(scenario);
    if (!runBlock(instance.entry, std::move(scenario), {}, afterFirstWarp).accesses.empty()) {
      instance.choice = second;
      return true;
    }
  }
  uint64_t guarding = 0;
  for (const BranchObservation &branch : llvm::make_second_range(idle.branches))
    guarding |= branch.from.followsThread() || branch.from.followsBlock() ? branch.from.arguments() : 0;
  const std::optional<Pins> pins =
      search(instance, guarding, [](const Observations &run) { return !run.accesses.empty(); });
  if (!pins)
    return findInterior(instance, guarding);
  instance.pins = *pins;
  return true;
}

bool Exploration::findInterior(Instance &instance, uint64_t arguments) {
  // A grid of an assumed size covers several planes of such a domain.
  constexpr int64_t kSide = 64, kMargin = 2;
  Pins sides = instance.pins;
  for (uint64_t rest = arguments; rest != 0; rest &= rest - 1)
    sides.emplace(std::countr_zero(rest), kSide);
  std::vector<Pins> guesses{sides};
  for (uint64_t rest = arguments; rest != 0; rest &= rest - 1)
    guesses.emplace_back(sides)[std::countr_zero(rest)] = kMargin;
  for (Pins &pins : guesses) {
    if (arguments == 0 || steps > kExplorationSteps)
      break;
    const Observations run =
        runBlock(instance.entry, instance.sampler.sample(0, instance.shapes.front(), pins), {}, afterFirstWarp);
    if (run.scenario.breaksCondition || run.isContradicted())
      continue;
    if (const std::optional<BlockChoice> inside = chooseInsideData(model, run)) {
      instance.choice = inside;
      instance.pins = std::move(pins);
      return true;
    }
  }
  return false;
}

void Exploration::reachLoops(const Instance &instance) {
  LoopsReached loops;
  llvm::DenseSet<const Stmt *> sought;
  for (size_t counted = 0; groups.size() < kMostGroups;) {
    for (; counted < groups.size(); ++counted)
      for (const Observations &run : groups[counted])
        loops.add(run, model.sites);
    const auto *next = llvm::find_if(loops.missed, [&](const auto &loop) { return sought.insert(loop.first).second; });
    if (next == loops.missed.end())
      return;
    const auto makesIt = [&](const Observations &run) {
      LoopsReached own;
      own.add(run, model.sites);
      return own.made.contains(next->first);
    };
    if (const std::optional<Pins> pins = search(instance, next->second, makesIt))
      runBent(instance, *pins, /*isSought=*/true);
  }
}

int64_t Exploration::staticSharedBytes() const {
  int64_t bytes = 0;
  for (const Region &region : model.sites.allRegions())
    if (region.space == Space::Shared && region.variable && hasLayout(region.variable->getType()))
      bytes += sizeOf(region.variable->getType(), model.ast);
  return bytes;
}

const Observations &Exploration::witnessOf(SiteId site) const {
  // One run may reach an access and not make it, as where it has no use for what is loaded.
  for (const bool mustAccess : {true, false})
    for (const std::vector<Observations> &group : groups)
      for (const Observations &run : group)
        if (mustAccess ? run.accesses.contains(site) : run.reaches(site))
          return run;
  return groups.front().front();
}

const Exploration::Instance &Exploration::instanceOf(const Observations &run) const {
  return *llvm::find_if(instances, [&](const Instance &known) { return &known.entry == run.entry; });
}

Estimate Exploration::estimateOn(const Target &target, const Observations &run, int64_t registers,
                                 const Cure &cure) const {
  if (!hasSpecialBlock)
    return estimateAlone(target, run, registers, cure);
  const Observations &special = groups.back().front();
  Estimate whole = &run == &special ? estimateAlone(target, plainRuns().front(), registers, {})
                                    : estimateAlone(target, run, registers, cure);
  const LaunchShape shape{{1, 1, 1}, special.scenario.threads(), sharedBytes(special.scenario), registers};
  whole.append(estimateTime(
      (&run == &special ? cure : Cure{}).appliedTo({special.traces, special, GridSample{}, shape, target})));
  return whole;
}

double Exploration::microsecondsAsWritten(const Observations &run, int64_t registers, double openTrips) const {
  const auto work = [&] { return estimate(run, registers, {.openTrips = openTrips}).microseconds; };
  // The address of any other run may be used again.
  if (llvm::none_of(groups,
                    [&](const auto &group) { return llvm::is_contained(llvm::make_pointer_range(group), &run); }))
    return work();
  const auto [entry, isNew] = timesAsWritten.try_emplace({&run, registers, openTrips});
  return isNew ? entry->second = work() : entry->second;
}

const GridSample &Exploration::gridSampleOf(const Observations &run) const {
  if (!run.gridSample) {
    const BlockChoice choice = instanceOf(run).choice.value_or(BlockChoice{});
    run.gridSample = {choice.mean, choice.slowest, spansOfGrid(model, run)};
    if (run.isOnOwnData)
      std::tie(run.gridSample->mean, run.gridSample->slowest) = std::tie(choice.busyShare, slowestOnData);
    else if (!instanceOf(run).choice)
      run.gridSample->mean = meanWithLastBlocks(model, run);
  }
  return *run.gridSample;
}

Estimate Exploration::estimateAlone(const Target &target, const Observations &run, int64_t registers,
                                    const Cure &cure) const {
  const Scenario &scenario = run.scenario;
  LaunchShape shape{scenario.grid, scenario.threads(),   sharedBytes(scenario),
                    registers,     scenario.gridSampled, scenario.blockSampled};
  // A grid that is made up has only the axes that the kernel reads.
  for (unsigned axis = 0; axis < 3 && !scenario.isGridGiven; ++axis)
    if (llvm::none_of(run.accesses, [&](const auto &access) { return hasLane(access.second.from.blockAxes(), axis); }))
      shape.grid[axis] = 1;
  return estimateTime(cure.appliedTo({run.traces, run, gridSampleOf(run), shape, target}));
}

double Exploration::roughMicroseconds() const {
  const Observations &run = groups.front().front();
  const Rates &rates = model.target.rates;
  double sectors = 0, streamed = 0;
  for (const AccessObservation &access : llvm::make_second_range(run.accesses)) {
    sectors += access.flow.sectors;
    streamed += access.from.followsBlock() ? access.flow.distinct * model.target.sectorBytes : 0;
  }
  const double cycles = std::max({run.instructions * rates.issue / model.target.gpu.processors,
                                  sectors / rates.l2SectorsRead, streamed / rates.dramBytes});
  return cycles * static_cast<double>(run.scenario.blocks()) / rates.cyclesPerMicrosecond;
}

double Exploration::busyShare(const Observations &run) const {
  return instanceOf(run).choice.value_or(BlockChoice{}).busyShare;
}

Scenario Exploration::resize(const Observations &run, Sizing sizing) const {
  return instanceOf(run).sampler.sample(run.scenario.sample, run.scenario.block, run.scenario.pins, sizing);
}

Observations Exploration::runAgain(const Observations &run, Scenario scenario, const RunOptions &options) const {
  return runBlock(*run.entry, std::move(scenario), options);
}

std::vector<Trace> Exploration::runNeighbours(const Observations &run) const {
  const auto areNeighbours = [](const Trace &a, const Trace &b) { return a.warp > 0 && a.warp + 1 == b.warp; };
  const Trace &middle = run.traces[run.traces.size() / 2];
  std::vector<Trace> pair;
  if (middle.warp < 2 || middle.steps > kLongRun || llvm::adjacent_find(run.traces, areNeighbours) != run.traces.end())
    return pair;
  for (const int64_t warp : {middle.warp - 1, middle.warp})
    pair.push_back(runWarp(model, *run.entry, run.scenario, warp, 1, {}));
  return pair;
}

Gap Exploration::gap() const {
  for (const std::vector<Observations> &group : groups)
    for (const Observations &run : group)
      for (const Trace &trace : run.traces)
        if (!trace.gap.empty())
          return trace.gap;
  return {};
}

} // namespace warplint

#include "checks/measure/Time.h"

#include <cmath>

namespace warplint {
namespace {

/// An open grid is taken to fill the GPU this many times.
constexpr double kOpenWaves = 4;
/// The share of a cache that data can count on.
constexpr double kUsableCache = 0.6;
/// The share of the issue slots, or of L1's turns, that a kernel's mix of instructions fills at best.
constexpr double kSustained = 0.9;
/// A block that a cure makes, and the iterations for which it loads at once.
constexpr double kUsualBlock = 256, kUsualBatch = 8;
/// The time is a norm of the units' times. Blocks that start together go through their phases together, so that the
/// times nearly add up; in later waves they overlap, and the busiest unit all but decides.
constexpr double kSharpnessOfOneWave = 2, kSharpnessOfMany = 4;

class Model {
public:
  Model(llvm::ArrayRef<Trace> traces, const Measures &measures, const GridSample &sample, const LaunchShape &shape,
        const Target &target, const Cure &cure)
      : traces(traces), measures(measures), sample(sample), shape(shape), target(target), rates(ratesOf(target)),
        cure(cure) {}

  Estimate run() {
    readLoops();
    placeBlocks();
    for (const auto &[site, demand] : measures.work)
      if (!cure.narrowed.contains(site))
        demands[site].add(demand, scaleOf(site));
    priceOtherEvents();
    measureRegions();
    for (const auto &[site, access] : measures.accesses)
      priceAccess(site, access);
    priceLatency();
    return combine();
  }

private:
  /// What the grid reads, or writes, of one region.
  struct Use {
    Span span;
    /// The distinct bytes of each block, summed over the grid and over the blocks that differ.
    double blockBytes = 0, differingBytes = 0;
    bool isBounded = true, followsGrid = false;
  };

  SiteTiming &timingOf(SiteId site) {
    timings.resize(std::max<size_t>(timings.size(), site + 1));
    return timings[site];
  }

  /// A warp executes a site this many times as often as in the trace.
  double scaleOf(SiteId site) const { return scales.lookup_or(site, 1); }

  void readLoops() {
    for (const Trace &trace : traces) {
      EventId openUntil = kNoEvent;
      for (const Event &event : trace.events)
        if (event.kind == Event::Kind::Loop) {
          const Loop &loop = trace.loops[event.detail];
          const bool isOutermost = isEndedByData(loop) && trace.idOf(event) >= openUntil;
          openUntil = isOutermost ? loop.end : openUntil;
          readLoop(trace, event, isOutermost);
        }
    }
    scales.erase(kNoSite);
  }

  static bool isEndedByData(const Loop &loop) { return loop.isOpen && loop.from.isLoaded(); }

  /// Only the outermost loop that data ends is stretched, so that a nest of them grows no faster than one does.
  void readLoop(const Trace &trace, const Event &start, bool isStretched) {
    const Loop &loop = trace.loops[start.detail];
    const llvm::ArrayRef<Event> body =
        llvm::ArrayRef(trace.events).slice(trace.idOf(start), loop.end - trace.idOf(start));
    double trips = 0;
    for (const EventId iteration : loop.iterations)
      trips += trace[iteration].weight / start.weight;
    const double stretch = isStretched ? std::max(cure.openTrips / cure.openSharers, 1 / std::max(trips, 1.0)) : 1;
    trips = std::max(trips * stretch, 1.0);
    const bool isShared = cure.sharedLoops.contains(start.site);
    // Where the grid stays as it is, wider accesses take fewer trips.
    const bool isWidened = cure.spread == 1 && cure.widening > 1 &&
                           llvm::any_of(body, [&](const Event &event) { return cure.widened.contains(event.site); });
    SiteTiming &timing = timingOf(start.site);
    timing.tripScale = stretch / std::min(isShared ? cure.sharers : isWidened ? cure.widening : 1, trips);
    timing.batch = cure.batched.contains(start.site) ? std::min(kUsualBatch, trips) : 1;
    if (isShared && &trace == traces.data())
      demands[start.site][Unit::Latency] +=
          start.weight * std::log2(cure.sharers) * (rates.exchangeLatency + rates.arithmeticLatency);
    for (const Event &event : body.take_front(isShared || stretch != 1 ? body.size() : 0)) {
      if (stretch != 1)
        scales[event.site] = stretch;
      if (isShared)
        laneShares[event.site] =
            std::max<double>(std::popcount(start.lanes) / static_cast<double>(target.warpSize), 1 / cure.sharers);
    }
  }

  /// How many times the grid's threads a cure launches to share loops.
  double addedThreads() const { return cure.usesIdleThreads ? 1 : cure.sharers; }

  void placeBlocks() {
    estimate.registers =
        cure.registers.value_or(shape.registers != 0 ? shape.registers : estimateRegisters(traces.front()));
    const auto threads =
        static_cast<int64_t>(std::min<double>(static_cast<double>(shape.threads) * cure.packing, kMaxBlockThreads));
    // A kernel that was built for its block has the registers that let one run.
    const int64_t affordable = (1 << 16) / static_cast<int64_t>(llvm::alignTo(threads, 4 * target.warpSize)) / 8 * 8;
    estimate.registers = std::min(estimate.registers, affordable);
    estimate.occupancy = occupancyOf(target, threads, cure.sharedBytes.value_or(shape.sharedBytes), estimate.registers);
    const auto given = static_cast<double>(shape.grid[0] * shape.grid[1] * shape.grid[2]);
    const double full = target.gpu.processors * static_cast<double>(target.residentWarps * target.warpSize) /
                        static_cast<double>(shape.threads);
    blocks = shape.isOpen ? std::max(given, kOpenWaves * full) : given;
    growth = blocks / given;
    launched = blocks * cure.spread * addedThreads() / cure.packing;
    waves = launched / target.gpu.processors / static_cast<double>(std::max<int64_t>(estimate.occupancy.blocks, 1));
  }

  /// Arithmetic that a cure narrows, and subscripts of a thread's own arrays.
  void priceOtherEvents() {
    llvm::DenseMap<const void *, double> subscripts;
    for (const Trace &trace : traces)
      for (const Event &event : trace.events)
        if (event.kind == Event::Kind::Subscript && trace.subscripts[event.detail].array)
          subscripts[trace.subscripts[event.detail].array] += event.weight;
    llvm::DenseSet<const void *> written;
    const double warps = std::ceil(static_cast<double>(shape.threads) / target.warpSize);
    for (const Trace &trace : traces.take_front(subscripts.empty() && cure.narrowed.empty() ? 0 : traces.size()))
      for (const Event &event : trace.events) {
        if (cure.narrowed.contains(event.site)) {
          const Cost cost = costOf(event, trace, rates, /*isNarrowed=*/true);
          demands[event.site][Unit::Issue] += event.weight * scaleOf(event.site) * cost.instructions * rates.issue;
          demands[event.site][cost.pipe] += event.weight * scaleOf(event.site) * cost.cycles;
          timingOf(event.site).isNarrowed = true;
        }
        if (event.kind != Event::Kind::Subscript || !trace.subscripts[event.detail].array ||
            cure.removed.contains(event.site))
          continue;
        const Subscript &index = trace.subscripts[event.detail];
        const auto bytes = static_cast<double>(index.bytes);
        Demand &demand = demands[event.site];
        if (index.bytes < (subscripts[index.array] > 2 * warps ? kSpilledInALoop : kAlwaysSpilled)) {
          demand[Unit::Issue] += event.weight * scaleOf(event.site) * bytes / 2 * rates.issue;
          continue;
        }
        const double lines = index.differsByLane ? std::min<double>(bytes / 4, target.warpSize) / 2 : 1;
        demand[Unit::L1] += event.weight * scaleOf(event.site) * lines;
        timingOf(event.site) = {.latency = rates.l1Latency, .busy = lines};
        // The resident threads' copies of a large array do not fit in L2.
        const double residentBytes = bytes * std::min(launched, launched / waves) * warps * target.warpSize;
        demand[Unit::Dram] += event.weight * scaleOf(event.site) * lines * target.lineBytes *
                              std::max(1 - rates.cacheBytes / residentBytes, 0.0) / rates.dramBytes;
        // Measured: each thread's copy is written through to DRAM.
        if (written.insert(index.array).second)
          demand[Unit::Dram] += warps * target.warpSize *
                                std::min(bytes, 4 * subscripts[index.array] / warps + kAlwaysSpilled) / rates.dramBytes;
      }
  }

  Flow flowOf(SiteId site, const AccessObservation &access) const {
    if (cure.ideal.contains(site))
      return access.idealFlow;
    Flow flow = access.flow;
    // Real indices are seldom random, and seldom in order: a gather is taken to lie midway.
    if (isGather(access) && access.space == Space::Global) {
      for (const auto member : {&Flow::wavefronts, &Flow::sectors, &Flow::lines, &Flow::distinct})
        flow.*member = std::sqrt(flow.*member * access.idealFlow.*member);
      flow.dramFactor = 1;
    }
    return flow;
  }

  Use &useOf(const AccessObservation &access) { return uses[{access.region, access.kind == Event::Kind::Load}]; }

  void measureRegions() {
    double distinct = 0, firstVisits = 0;
    for (const auto &[site, access] : measures.accesses) {
      if (access.space != Space::Global)
        continue;
      distinct += access.flow.distinct;
      firstVisits += std::max(access.actual - access.flow.revisited, access.flow.distinct);
      Use &use = useOf(access);
      const double bytes = flowOf(site, access).distinct * target.sectorBytes * scaleOf(site) * sample.mean;
      double differing = access.from.followsBlock() || access.understood == 0 ? growth : 1;
      for (unsigned axis = 0; axis < 3; ++axis)
        differing *= hasLane(access.from.blockAxes(), axis) || access.understood == 0
                         ? static_cast<double>(shape.grid[axis])
                         : 1;
      use.blockBytes += bytes * blocks;
      use.differingBytes += bytes * differing;
      use.followsGrid |= access.from.followsBlock();
      use.isBounded &= sample.spans.contains(site) && scaleOf(site) == 1;
      if (sample.spans.contains(site))
        use.span.cover(sample.spans.at(site));
      if (!access.from.isLoaded() && access.understood > 0)
        largestBuffer = std::max(largestBuffer, footprintOf(use));
    }
    unshared = firstVisits > 0 ? distinct / firstVisits : 1;
  }

  double footprintOf(const Use &use) const {
    return std::min(use.differingBytes, use.isBounded
                                            ? (use.span.bytes() + target.sectorBytes) * (use.followsGrid ? growth : 1)
                                            : use.differingBytes);
  }

  /// The share of a site's distinct sectors that come from DRAM, or go there.
  double dramShareOf(const AccessObservation &access) {
    const Use &use = useOf(access);
    double footprint = footprintOf(use);
    // A gathered table is taken to be no larger than the largest buffer that is streamed.
    if (isGather(access) || access.understood == 0)
      footprint = std::min(footprint, std::max(largestBuffer, rates.l1Bytes));
    const double cache = kUsableCache * rates.cacheBytes;
    // The blocks of one wave share what they read even where it does not all fit.
    const double moved = footprint <= cache ? footprint
                                            : std::clamp(use.blockBytes / (target.gpu.processors * 2), footprint,
                                                         use.blockBytes + footprint);
    // What is written last is still in L2 when the kernel ends.
    const double kept = access.kind == Event::Kind::Store && !shape.isOpen ? std::min(cache / 2, moved) : 0;
    return use.blockBytes > 0 ? std::min((moved - kept) / use.blockBytes, 1.0) : 0;
  }

  void priceAccess(SiteId site, const AccessObservation &access) {
    SiteTiming &timing = timingOf(site);
    timing.isUnchained = cure.unchained.contains(site);
    timing.isRemoved = cure.removed.contains(site);
    Flow flow = flowOf(site, access);
    const double scale = scaleOf(site);
    Demand demand;
    const double requests = access.requests / (cure.widened.contains(site) ? cure.widening : 1);
    if (cure.widened.contains(site))
      flow.wavefronts = std::max(requests, flow.sectors * target.sectorBytes / target.lineBytes);
    // A sum over the warp takes five exchanges.
    if (access.space == Space::Shared && cure.combined.contains(site))
      flow.wavefronts = requests * (1 + 5 * rates.exchange);
    demand[Unit::Issue] = access.space == Space::Constant ? 0 : requests * rates.issue;
    demand[Unit::L1] = flow.wavefronts;
    timing.busy = std::max(flow.wavefronts / access.requests - 1, 0.0);
    timing.latency = timing.groupLatency = access.space == Space::Shared     ? rates.sharedLatency + timing.busy
                                           : access.space == Space::Constant ? rates.constantLatency * timing.busy / 2
                                                                             : 0;
    if (access.space == Space::Global)
      priceGlobal(site, access, flow, demand, timing);
    // What registers hold is still read or written once.
    if (timing.isRemoved)
      for (const Unit unit : {Unit::Issue, Unit::L1, Unit::Port, Unit::L2})
        demand[unit] *= std::min(flow.distinct / std::max(access.actual, 1.0), 1.0);
    demands[site].add(demand, scale);
  }

  void priceGlobal(SiteId site, const AccessObservation &access, Flow flow, Demand &demand, SiteTiming &timing) {
    const double resident =
        std::min(static_cast<double>(estimate.occupancy.blocks), std::ceil(launched / target.gpu.processors));
    const double l1 =
        std::max(rates.l1Bytes - (target.ownL1KiB != 0 ? 0 : resident * static_cast<double>(shape.sharedBytes)), 1.0);
    const double blockBytes = flow.distinct * target.sectorBytes;
    double refetched = 0;
    const bool isLoad = access.kind == Event::Kind::Load;
    if (isLoad && !access.from.followsBlock() && access.understood > 0 &&
        footprintOf(useOf(access)) < kUsableCache * l1) {
      // Each multiprocessor fetches a small common table once.
      const double share = std::min(target.gpu.processors / launched, 1.0);
      flow.sectors *= share, flow.lines *= share, flow.missShare *= std::min(1 / waves, 1.0);
    } else if (isLoad && flow.revisited > 0) {
      const auto missShare = [](double needed, double room) {
        return needed > room ? 1 - std::pow(room / needed, 2) : 0;
      };
      // All resident warps stream at once. L1 gives a whole line to each sector that is alone in it.
      const double warps = resident * std::ceil(static_cast<double>(shape.threads) / target.warpSize),
                   between = flow.reuseDistance * warps * unshared,
                   linesPerSector =
                       flow.sectors > 0 ? flow.lines / flow.sectors : 1.0 * target.sectorBytes / target.lineBytes,
                   lost = flow.revisited * missShare(between * linesPerSector * target.lineBytes, l1);
      flow.sectors += lost * unshared;
      flow.lines += lost * unshared * linesPerSector;
      flow.missShare = std::min(flow.missShare + lost / std::max(access.actual, 1.0), 1.0);
      const double inL2 = std::min(between * target.sectorBytes * target.gpu.processors, footprintOf(useOf(access)));
      refetched = lost * unshared * missShare(inL2, kUsableCache * rates.cacheBytes) * target.sectorBytes;
    }
    const double dramShare = dramShareOf(access);
    demand[Unit::Port] = flow.sectors * (isLoad ? rates.sectorIn : rates.sectorOut);
    demand[Unit::L2] = isLoad ? std::max(flow.sectors / rates.l2SectorsRead, flow.lines / rates.l2LinesRead)
                              : std::max(flow.sectors / rates.l2SectorsWritten, flow.lines / rates.l2LinesWritten);
    const Use &use = useOf(access);
    // Other blocks want a lone sector's neighbours where the grid covers the whole span.
    const bool isDense = use.isBounded && use.differingBytes >= use.span.bytes() * (use.followsGrid ? growth : 1);
    demand[Unit::Dram] = (blockBytes + refetched) * dramShare * (isDense ? 1 : flow.dramFactor) *
                         (access.kind == Event::Kind::Atomic ? 2 : 1) / rates.dramBytes;
    // The first wave finds the caches cold, whatever the blocks share.
    const double cold = std::max(dramShare, std::min(1 / waves, 1.0)) *
                        std::min((flow.distinct + refetched / target.sectorBytes) / std::max(flow.sectors, 1e-9), 1.0);
    const double miss = std::lerp(rates.l2Latency, rates.dramLatency, std::min(cold, 1.0));
    timing.latency = std::lerp(rates.l1Latency, miss, flow.missShare) + timing.busy;
    timing.groupLatency = std::lerp(rates.l1Latency, miss, std::min(4 * flow.missShare, 1.0)) + timing.busy;
    if (access.kind != Event::Kind::Atomic)
      return;
    timing.latency = timing.groupLatency = rates.atomicLatency;
    const double stretches = std::max(footprintOf(use) / rates.atomicStretchBytes, 1.0);
    const double turn = access.isFloat ? rates.floatAtomicTurn : rates.integerAtomicTurn;
    const bool isCombined = cure.combined.contains(site);
    // One wave of blocks that loop over the data makes all the updates that are left.
    const double left = isCombined ? std::min(flow.distinct / std::max(flow.sectors, 1.0), 1.0) /
                                         (access.from.followsBlock() && stretches > launched ? 1 : std::max(waves, 1.0))
                                   : 1;
    demand[Unit::L2] = left * flow.sectors / rates.atomicSectors;
    demand[Unit::Port] *= left;
    demand[Unit::Atomics] =
        left *
        std::max((isCombined ? access.requests : flow.turns) * turn, flow.sectors * rates.atomicRequestTurn / 4) /
        stretches;
    // A sum over a warp takes five exchanges.
    demand[Unit::L1] += isCombined ? 5 * rates.exchange *
                                         std::min(access.requests, static_cast<double>(shape.threads) / target.warpSize)
                                   : 0;
  }

  /// A block's warps wait for each other at its barriers.
  void priceLatency() {
    std::vector<double> stretches;
    double longest = 0;
    llvm::DenseMap<SiteId, double> waits;
    const Trace *previous = nullptr;
    for (const Trace &trace : traces) {
      if (previous && previous->events.size() == trace.events.size())
        continue;
      previous = &trace;
      Chains chains = measureChains(trace, timings, rates);
      if (chains.stretches.size() == stretches.size())
        for (const auto [slowest, own] : llvm::zip(stretches, chains.stretches))
          slowest = std::max(slowest, own);
      if (const double total = llvm::sum_of(chains.stretches); total > longest) {
        longest = total;
        waits = std::move(chains.waits);
        if (chains.stretches.size() != stretches.size())
          stretches = std::move(chains.stretches);
      }
    }
    const double joined = std::max(longest, llvm::sum_of(stretches));
    for (const auto [site, cycles] : waits)
      demands[site][Unit::Latency] += cycles * joined / longest;
  }

  Estimate combine() {
    double idle = 0;
    for (const SiteId site : cure.evened)
      idle += measures.branches.contains(site) ? measures.branches.at(site).idle : 0;
    const double kept = std::max(1 - idle / measures.instructions, 1.0 / target.warpSize);
    const auto warpsOf = [&](double threads) { return std::ceil(threads / target.warpSize); };
    const auto threads = static_cast<double>(shape.threads);
    const double packed = warpsOf(threads * cure.packing) / (warpsOf(threads) * cure.packing);
    const double processors = target.gpu.processors;
    // The busiest multiprocessor has a whole number of blocks, and a few warps use only a few of its schedulers.
    const double perProcessor =
        std::max(sample.slowest, std::ceil(launched / processors) * sample.mean) * blocks / launched;
    const double schedulers = std::min(warpsOf(threads * cure.packing) * std::ceil(launched / processors) / 4, 1.0);
    Demand factors;
    for (const Unit unit : {Unit::Issue, Unit::Integer, Unit::Double, Unit::Special, Unit::Matrix})
      factors[unit] = perProcessor * kept * packed / schedulers / kSustained;
    factors[Unit::L1] = perProcessor * kept / kSustained;
    factors[Unit::Port] = perProcessor;
    for (const Unit unit : {Unit::L2, Unit::Dram, Unit::Atomics})
      factors[unit] = blocks * sample.mean;
    // A last wave that is not full takes nearly as long as a full one.
    const double rounds = waves > kOpenWaves ? waves + 0.5 : (std::ceil(waves) + std::max(waves, 1.0)) / 2;
    factors[Unit::Latency] =
        std::max(rounds * sample.mean, sample.slowest) * kept / (cure.spread > 1 ? cure.spread : 1);
    for (double &factor : factors.cycles)
      factor *= cure.started < 1 ? std::min(cure.started / sample.mean, 1.0) : 1;
    for (auto &[site, demand] : demands) {
      // Each of the threads that share a loop does for itself what is outside it.
      const double repeats = laneShares.lookup_or(site, addedThreads());
      for (size_t unit = 0; unit < kUnits; ++unit)
        demand.cycles[unit] *= factors.cycles[unit] * (static_cast<Unit>(unit) <= Unit::L1 ? repeats : 1);
      estimate.units.add(demand);
    }
    const double starts = shape.isBlockOpen    ? 0
                          : addedThreads() > 1 ? std::min(launched, launched * threads / kUsualBlock)
                                               : launched;
    estimate.units[Unit::BlockStart] = starts * cure.started / processors * rates.blockStart;
    const double sharpness = std::lerp(kSharpnessOfMany, kSharpnessOfOneWave, std::min(1 / waves, 1.0));
    // The arithmetic pipes are fed by the issue slots, and the port is a part of the way to L2, so these do not add up.
    const Demand &units = estimate.units;
    const std::array<double, 6> groups{
        *std::max_element(units.cycles.begin(), &units.cycles[static_cast<size_t>(Unit::L1)]),
        units[Unit::L1],
        std::max({units[Unit::Port], units[Unit::L2], units[Unit::Dram]}),
        units[Unit::Atomics],
        units[Unit::BlockStart],
        units[Unit::Latency]};
    double sum = 0, whole = 0;
    for (const double cycles : groups)
      sum += std::pow(cycles, sharpness);
    estimate.microseconds = std::pow(sum, 1 / sharpness) / rates.cyclesPerMicrosecond;
    Demand warm = units;
    warm[Unit::Latency] = 0;
    // A stream that is several times as large pushes its own start out of L2.
    warm[Unit::Dram] *= std::clamp(units[Unit::Dram] * rates.dramBytes / rates.cacheBytes - 1, 0.0, 1.0);
    estimate.leastMicroseconds = *llvm::max_element(warm.cycles) / rates.cyclesPerMicrosecond;
    estimate.blocks = blocks * sample.mean;
    estimate.dramBytes = units[Unit::Dram] * rates.dramBytes;
    for (const double cycles : units.cycles)
      whole += std::pow(cycles, sharpness);
    for (const auto &[site, demand] : demands)
      for (const auto [own, all] : llvm::zip(demand.cycles, units.cycles))
        if (own > 0 && site != kNoSite)
          estimate.shares[site] += own * std::pow(all, sharpness - 1) / whole;
    return std::move(estimate);
  }

  llvm::ArrayRef<Trace> traces;
  const Measures &measures;
  const GridSample &sample;
  const LaunchShape &shape;
  const Target &target;
  const Rates rates;
  const Cure &cure;

  /// The blocks as written, how many times the scenario's that is, and the blocks and their waves with the cure.
  double blocks = 1, growth = 1, launched = 1, waves = 1;
  double largestBuffer = 0;
  /// The share of a warp's sectors that no other warp of its block brings in.
  double unshared = 1;
  llvm::DenseMap<SiteId, double> scales;
  /// For the sites in loops that a cure shares: the share of a warp's lanes that run them now.
  llvm::DenseMap<SiteId, double> laneShares;
  std::map<std::pair<RegionId, bool>, Use> uses;
  std::map<SiteId, Demand> demands;
  std::vector<SiteTiming> timings;
  Estimate estimate;
};

} // namespace

void Estimate::append(const Estimate &other) {
  const double total = microseconds + other.microseconds;
  for (double &share : llvm::make_second_range(shares))
    share *= microseconds / total;
  for (const auto [site, share] : other.shares)
    shares[site] += share * other.microseconds / total;
  units.add(other.units);
  microseconds = total;
}

Estimate estimateTime(llvm::ArrayRef<Trace> traces, const Measures &measures, const GridSample &sample,
                      const LaunchShape &shape, const Target &target, const Cure &cure) {
  assert(!traces.empty() && cure.sharers >= 1 && cure.packing >= 1 && cure.spread > 0);
  return Model(traces, measures, sample, shape, target, cure).run();
}

} // namespace warplint

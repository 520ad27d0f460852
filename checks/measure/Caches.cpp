#include "checks/measure/Caches.h"

#include "checks/measure/Spills.h"

#include <cmath>

namespace warplint {
namespace {

/// The share of a cache that data can count on.
constexpr double kUsableCache = 0.6;
/// For a sum over a warp.
constexpr double kExchangesOfASum = 5;

class Caches {
public:
  Caches(Profile &profile, const Placement &placement) : profile(profile), placement(placement) {}

  void price() {
    priceSubscripts();
    measureRegions();
    for (const auto &[site, transfer] : profile.transfers)
      priceAccess(site, transfer);
  }

private:
  /// What the grid reads, or writes, of one region.
  struct Use {
    Span span;
    /// How far it reaches on the program's own data.
    double seenBytes = 0;
    /// The distinct bytes of each block, summed over the grid and over the blocks that differ.
    double blockBytes = 0, differingBytes = 0;
    bool isBounded = true, followsGrid = false;
  };

  Use &useOf(const AccessObservation &access) { return uses[{access.region, access.kind == Event::Kind::Load}]; }

  void measureRegions() {
    double distinct = 0, firstVisits = 0;
    for (const auto &[site, transfer] : profile.transfers) {
      const AccessObservation &access = *transfer.seen;
      if (access.space != Space::Global)
        continue;
      distinct += access.flow.distinct;
      firstVisits += std::max(access.actual - access.flow.revisited, access.flow.distinct);
      Use &use = useOf(access);
      const double bytes = transfer.flow.distinct * target.sectorBytes * profile.scaleOf(site) * sample.mean;
      double differing = access.from.followsBlock() || access.understood == 0 ? growth : 1;
      for (unsigned axis = 0; axis < 3; ++axis)
        differing *= hasLane(access.from.blockAxes(), axis) || access.understood == 0
                         ? static_cast<double>(shape.grid[axis])
                         : 1;
      use.blockBytes += bytes * blocks;
      use.differingBytes += bytes * differing;
      use.followsGrid |= access.from.followsBlock();
      use.isBounded &= access.footprint || (sample.spans.contains(site) && profile.scaleOf(site) == 1);
      if (access.footprint)
        use.seenBytes = std::max(use.seenBytes, *access.footprint);
      else if (sample.spans.contains(site))
        use.span.cover(sample.spans.at(site));
      if (!access.from.isLoaded() && access.understood > 0)
        largestBuffer = std::max(largestBuffer, footprintOf(use));
    }
    unshared = firstVisits > 0 ? distinct / firstVisits : 1;
  }

  double footprintOf(const Use &use) const {
    return std::min(use.differingBytes, use.isBounded
                                            ? (std::max(use.span.bytes(), use.seenBytes) + target.sectorBytes) *
                                                  (use.followsGrid ? growth : 1)
                                            : use.differingBytes);
  }

  /// The share of a site's distinct sectors that come from DRAM, or go there.
  double dramShareOf(const AccessObservation &access) {
    const Use &use = useOf(access);
    double footprint = footprintOf(use);
    // A gathered table is taken to be no larger than the largest buffer that is streamed.
    if (!access.footprint && (isGather(access) || access.understood == 0))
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

  void priceAccess(SiteId site, const Transfer &transfer) {
    const AccessObservation &access = *transfer.seen;
    SiteTiming &timing = profile.timingOf(site);
    Flow flow = transfer.flow;
    Demand demand;
    if (access.space == Space::Shared && transfer.isSummed)
      flow.wavefronts = transfer.requests * (1 + kExchangesOfASum * rates.exchange);
    demand[Unit::Issue] = access.space == Space::Constant ? 0 : transfer.requests * rates.issue;
    demand[Unit::L1] = access.space == Space::Constant || rates.request == 1
                           ? flow.wavefronts
                           : std::max(flow.wavefronts, transfer.requests * rates.request);
    timing.busy = std::max(flow.wavefronts / access.requests - 1, 0.0);
    timing.latency = timing.groupLatency = access.space == Space::Shared     ? rates.sharedLatency + timing.busy
                                           : access.space == Space::Constant ? rates.constantLatency * timing.busy / 2
                                                                             : 0;
    if (access.space == Space::Global)
      priceGlobal(access, flow, demand, timing);
    if (access.space == Space::Global && access.kind == Event::Kind::Atomic)
      priceAtomic(transfer, demand, timing);
    demand[Unit::Issue] *= transfer.issuedShare;
    demand[Unit::L1] *= transfer.issuedShare;
    demand[Unit::Port] *= transfer.sentShare;
    demand[Unit::L2] *= transfer.sentShare;
    profile.work[site].add(demand);
  }

  void priceGlobal(const AccessObservation &access, Flow flow, Demand &demand, SiteTiming &timing) {
    const double resident =
        std::min(static_cast<double>(placement.occupancy.blocks), std::ceil(launched / target.gpu.processors));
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
  }

  void priceAtomic(const Transfer &transfer, Demand &demand, SiteTiming &timing) {
    const AccessObservation &access = *transfer.seen;
    const Flow &flow = transfer.flow;
    timing.latency = timing.groupLatency = rates.atomicLatency;
    // A program's own data shows how far the blocks spread, also where only a loaded index tells them apart.
    const double seen = std::min(access.footprint.value_or(0) / rates.atomicStretchBytes, flow.distinct * launched);
    const double stretches = std::max({footprintOf(useOf(access)) / rates.atomicStretchBytes, seen, 1.0});
    const double turn = access.isFloat ? rates.floatAtomicTurn : rates.integerAtomicTurn;
    // Where data picks another address in each pass, only the lanes of one request can be summed.
    const bool isSummedByWarp = transfer.isSummed && access.from.isLoaded() && flow.turns > 2 * access.requests;
    // Otherwise one wave of blocks that loop over the data makes all the updates that are left.
    const double left = !transfer.isSummed || isSummedByWarp
                            ? 1
                            : std::min(flow.distinct / std::max(flow.sectors, 1.0), 1.0) /
                                  (access.from.followsBlock() && stretches > launched ? 1 : std::max(waves, 1.0));
    const double turns = transfer.isSummed ? access.requests : flow.turns;
    demand[Unit::L2] = left * std::max(flow.sectors / rates.atomicSectors, turns / rates.atomicTurns);
    demand[Unit::Port] *= left;
    demand[Unit::Atomics] = left * std::max(turns * turn, flow.sectors * rates.atomicRequestTurn / 4) / stretches;
    const double sums = isSummedByWarp      ? access.requests
                        : transfer.isSummed ? std::min(access.requests, profile.warps())
                                            : 0;
    demand[Unit::L1] += kExchangesOfASum * rates.exchange * sums;
    demand[Unit::Issue] += isSummedByWarp ? 2 * kExchangesOfASum * rates.issue * sums : 0;
  }

  void priceSubscript(const Event &event, const Subscript &index, double uses, bool isFirst) {
    const auto bytes = static_cast<double>(index.bytes);
    const double warps = profile.warps();
    Demand &demand = profile.work[event.site];
    if (!isSpilled(index, uses > 2 * warps)) {
      demand[Unit::Issue] += event.weight * bytes / 2 * rates.issue;
      return;
    }
    const double lines = index.differsByLane ? std::min<double>(bytes / 4, target.warpSize) / 2 : 1;
    demand[Unit::L1] += event.weight * lines;
    profile.timingOf(event.site) = {.latency = rates.l1Latency, .busy = lines};
    // The resident threads' copies of a large array do not fit in L2.
    const double residentBytes = bytes * std::min(launched, launched / waves) * warps * target.warpSize;
    demand[Unit::Dram] +=
        event.weight * lines * target.lineBytes * std::max(1 - rates.cacheBytes / residentBytes, 0.0) / rates.dramBytes;
    if (!isFirst)
      return;
    // Measured: each thread's copy is written through to DRAM.
    const double threads = warps * target.warpSize / std::max(profile.scaleOf(event.site), 1e-9),
                 stored = 4 * static_cast<double>(index.storedWords), sectors = threads * stored / target.sectorBytes;
    demand[Unit::Dram] +=
        threads * std::min(bytes, std::max(stored, 4 * uses / warps + kAlwaysSpilled)) / rates.dramBytes;
    demand[Unit::Port] += sectors * rates.sectorOut;
    demand[Unit::L2] += sectors / rates.l2SectorsWritten;
  }

  /// Of a thread's own arrays.
  void priceSubscripts() {
    const auto arrayOf = [](const Trace &trace, const Event &event) {
      return event.kind == Event::Kind::Subscript ? trace.subscripts[event.detail].array : nullptr;
    };
    llvm::DenseMap<const void *, double> uses;
    for (const Trace &trace : profile.traces)
      for (const Event &event : llvm::ArrayRef(trace.events).take_front(trace.subscripts.empty() ? 0 : SIZE_MAX))
        if (const void *array = arrayOf(trace, event))
          uses[array] += event.weight;
    llvm::DenseSet<const void *> written;
    for (const Trace &trace : profile.traces.take_front(uses.empty() ? 0 : SIZE_MAX))
      for (const Event &event : trace.events)
        if (const void *array = arrayOf(trace, event); array && !profile.timingOf(event.site).isRemoved)
          priceSubscript(event, trace.subscripts[event.detail], uses[array], written.insert(array).second);
  }

  Profile &profile;
  const Placement &placement;
  const GridSample &sample = profile.sample;
  const LaunchShape &shape = profile.shape;
  const Target &target = profile.target;
  const Rates &rates = target.rates;
  const double blocks = placement.blocks, growth = placement.growth, launched = placement.launched,
               waves = placement.waves;
  double largestBuffer = 0;
  /// The share of a warp's sectors that no other warp of its block brings in.
  double unshared = 1;
  std::map<std::pair<RegionId, bool>, Use> uses;
};

} // namespace

void priceMemory(Profile &profile, const Placement &placement) { Caches(profile, placement).price(); }

} // namespace warplint

#include "checks/measure/Time.h"

#include "checks/measure/Caches.h"

#include <cmath>

namespace warplint {
namespace {

/// The size of the blocks that added threads come in.
constexpr double kUsualBlock = 256;
/// The time is a norm of the units' times. Blocks that start together go through their phases together, so that the
/// times nearly add up; in later waves they overlap, and the busiest unit all but decides.
constexpr double kSharpnessOfOneWave = 2, kSharpnessOfMany = 4;

/// A block's warps wait for each other at its barriers.
void priceLatency(Profile &profile) {
  std::vector<double> stretches;
  double longest = 0;
  llvm::DenseMap<SiteId, double> waits;
  const Trace *previous = nullptr;
  for (const Trace &trace : profile.traces) {
    if (previous && previous->events.size() == trace.events.size())
      continue;
    previous = &trace;
    Chains chains = measureChains(trace, profile.timings, profile.target.rates);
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
  // A warp goes no faster than its code comes.
  const Rates &rates = profile.target.rates;
  double fetching = 0;
  for (const Demand &demand : llvm::make_second_range(profile.work))
    fetching += demand[Unit::Issue] / rates.issue / profile.warps() * profile.measures.fetchedShare * rates.fetch;
  const double joined = std::max({longest, llvm::sum_of(stretches), fetching});
  for (const auto [site, cycles] : waits)
    profile.work[site][Unit::Latency] += cycles * joined / longest;
}

/// What each unit's cycles for one block are multiplied by, for the whole launch.
Demand factorsOf(const Profile &profile, const Placement &placement) {
  const GridSample &sample = profile.sample;
  const double processors = profile.target.gpu.processors, sustained = profile.target.rates.sustained;
  const double warps =
      std::ceil(static_cast<double>(profile.shape.threads) * profile.blockFactor / profile.target.warpSize);
  const double packed = warps / (profile.warps() * profile.blockFactor);
  // The busiest multiprocessor has a whole number of blocks, and a few warps use only a few of its schedulers.
  const double busiest = std::ceil(placement.launched / processors);
  const double perProcessor = std::max(sample.slowest, busiest * sample.mean) * placement.blocks / placement.launched;
  const double schedulers = std::min(warps * busiest / 4, 1.0);
  Demand factors;
  for (const Unit unit : {Unit::Issue, Unit::Float, Unit::Integer, Unit::Double, Unit::Special, Unit::Matrix})
    factors[unit] = perProcessor * profile.issuedShare * packed / schedulers / sustained;
  factors[Unit::L1] = perProcessor * profile.issuedShare / sustained;
  factors[Unit::Port] = perProcessor;
  for (const Unit unit : {Unit::L2, Unit::Dram, Unit::Atomics})
    factors[unit] = placement.blocks * sample.mean;
  // A last wave that is not full takes nearly as long as a full one.
  const double waves = placement.waves,
               rounds = waves > kOpenWaves ? waves + 0.5 : (std::ceil(waves) + std::max(waves, 1.0)) / 2;
  factors[Unit::Latency] = std::max(rounds * sample.mean, sample.slowest) * profile.issuedShare * profile.chainShare;
  for (double &factor : factors.cycles)
    factor *= profile.startedShare < 1 ? std::min(profile.startedShare / sample.mean, 1.0) : 1;
  return factors;
}

double cyclesOfStarts(const Profile &profile, const Placement &placement) {
  const double launched = placement.launched,
               starts = profile.shape.isBlockOpen ? 0
                        : profile.repeats > 1
                            ? std::min(launched, launched * static_cast<double>(profile.shape.threads) / kUsualBlock)
                            : launched;
  return starts * profile.startedShare / profile.target.gpu.processors * profile.target.rates.blockStart;
}

/// Barriers keep a block's warps in one phase, so while they compute they queue behind each other, and only other
/// blocks can fill their waits.
double cyclesInStep(const Profile &profile, const Placement &placement, const Demand &units) {
  const auto isBarrier = [](const Event &event) { return event.kind == Event::Kind::Barrier; };
  if (placement.waves <= 1 || profile.measures.syncs.empty() || llvm::none_of(profile.traces.front().events, isBarrier))
    return 0;
  const double busiest = *std::max_element(units.cycles.begin(), &units.cycles[static_cast<size_t>(Unit::Port)]);
  return busiest / static_cast<double>(std::max<int64_t>(placement.occupancy.blocks, 1));
}

/// A block keeps its place until L2 has taken its last stores, and the next one there has still to be started.
double cyclesBetweenWaves(const Profile &profile, const Placement &placement) {
  const Rates &rates = profile.target.rates;
  return std::max(placement.waves * profile.startedShare * std::min(profile.sample.mean, 1.0) - 1, 0.0) *
         (rates.l2Latency + rates.blockStart);
}

double normOf(const Demand &units, double sharpness) {
  // The arithmetic pipes are fed by the issue slots, and the port is a part of the way to L2, so these do not add up.
  double sum = 0;
  for (const double cycles : {*std::max_element(units.cycles.begin(), &units.cycles[static_cast<size_t>(Unit::L1)]),
                              units[Unit::L1], std::max({units[Unit::Port], units[Unit::L2], units[Unit::Dram]}),
                              units[Unit::Atomics], units[Unit::BlockStart], units[Unit::Latency]})
    sum += std::pow(cycles, sharpness);
  return std::pow(sum, 1 / sharpness);
}

/// With no waiting, and a warm L2.
double leastCyclesOf(Demand units, const Rates &rates) {
  units[Unit::Latency] = 0;
  // A stream that is several times as large pushes its own start out of L2.
  units[Unit::Dram] *= std::clamp(units[Unit::Dram] * rates.dramBytes / rates.cacheBytes - 1, 0.0, 1.0);
  return *llvm::max_element(units.cycles);
}

std::map<SiteId, double> sharesOf(const std::map<SiteId, Demand> &work, const Demand &units, double sharpness) {
  Demand weights;
  double whole = 0;
  for (const auto [weight, cycles] : llvm::zip(weights.cycles, units.cycles)) {
    weight = std::pow(cycles, sharpness - 1);
    whole += weight * cycles;
  }
  std::map<SiteId, double> shares;
  for (const auto &[site, demand] : work)
    for (const auto [own, weight] : llvm::zip(demand.cycles, weights.cycles))
      if (own > 0 && site != kNoSite)
        shares[site] += own * weight / whole;
  return shares;
}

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

Estimate estimateTime(Profile profile) {
  const Rates &rates = profile.target.rates;
  const Placement placement(profile);
  priceMemory(profile, placement);
  Estimate estimate{.blocks = placement.blocks * profile.sample.mean,
                    .occupancy = placement.occupancy,
                    .registers = placement.registers};
  for (auto &[site, demand] : profile.work) {
    for (double &cycles : demand.cycles)
      cycles *= profile.scaleOf(site);
    estimate.instructions += estimate.blocks * demand[Unit::Issue] / rates.issue;
    estimate.wavefronts += estimate.blocks * demand[Unit::L1];
    if (const auto transfer = profile.transfers.find(site); transfer != profile.transfers.end())
      estimate.l2Sectors += estimate.blocks * demand[Unit::Port] /
                            (transfer->second.seen->kind == Event::Kind::Load ? rates.sectorIn : rates.sectorOut);
  }
  priceLatency(profile);

  const Demand factors = factorsOf(profile, placement);
  for (auto &[site, demand] : profile.work) {
    const double repeats = profile.repeatsOfSites.lookup_or(site, profile.repeats);
    for (size_t unit = 0; unit < kUnits; ++unit)
      demand.cycles[unit] *= factors.cycles[unit] * (static_cast<Unit>(unit) <= Unit::L1 ? repeats : 1);
    estimate.units.add(demand);
  }
  estimate.units[Unit::BlockStart] = cyclesOfStarts(profile, placement);
  estimate.units[Unit::Latency] +=
      cyclesInStep(profile, placement, estimate.units) + cyclesBetweenWaves(profile, placement);
  const double sharpness = std::lerp(kSharpnessOfMany, kSharpnessOfOneWave, std::min(1 / placement.waves, 1.0));
  estimate.microseconds = normOf(estimate.units, sharpness) / rates.cyclesPerMicrosecond;
  estimate.leastMicroseconds = leastCyclesOf(estimate.units, rates) / rates.cyclesPerMicrosecond;
  estimate.dramBytes = estimate.units[Unit::Dram] * rates.dramBytes;
  estimate.shares = sharesOf(profile.work, estimate.units, sharpness);
  return estimate;
}

} // namespace warplint

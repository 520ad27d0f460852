#include "checks/measure/Traffic.h"

#include <llvm/ADT/DenseSet.h>

#include <cmath>
#include <numeric>

namespace warplint {
namespace {

/// The distance between active neighbours, where most of them agree on it.
int64_t commonStride(const WarpRequest &request) {
  llvm::SmallVector<int64_t, kMaxLanes> distances, strides;
  std::optional<size_t> previous;
  for (const auto [lane, address] : llvm::enumerate(request.addresses))
    if (hasLane(request.active, lane)) {
      if (previous && request.addresses[*previous] != address) {
        distances.push_back(llvm::AbsoluteValue(fold(Op::Sub, address, request.addresses[*previous], kLong)) &
                            INT64_MAX);
        strides.push_back(distances.back() / static_cast<int64_t>(lane - *previous));
      }
      previous = lane;
    }
  if (strides.empty())
    return 0;
  // Where data has left some lanes out, the rest still have the stride of a whole warp.
  if (llvm::all_equal(strides) && !llvm::all_equal(distances))
    return strides.front();
  llvm::sort(distances);
  const int64_t median = distances[distances.size() / 2];
  return 2 * static_cast<size_t>(llvm::count(distances, median)) > distances.size() ? median : 0;
}

uint64_t grainOf(const WarpRequest &request) {
  uint64_t grain = 0;
  for (LaneMask rest = request.active; rest != 0; rest &= rest - 1)
    grain = std::gcd(grain, llvm::AbsoluteValue(fold(Op::Sub, request.addresses[std::countr_zero(rest)],
                                                     request.addresses[std::countr_zero(request.active)], kLong)));
  return grain;
}

/// Each lane's sector among `sectors` or, where there are none, its bank.
std::vector<int> placesOf(const WarpRequest &request, llvm::ArrayRef<int64_t> sectors, const Target &target) {
  std::vector<int> places;
  for (const auto [lane, address] : llvm::enumerate(request.addresses))
    places.push_back(static_cast<int>(!hasLane(request.active, lane) ? -1
                                      : sectors.empty() ? address / target.bankBytes & (target.banks - 1)
                                                        : llvm::lower_bound(sectors, address / target.sectorBytes) -
                                                              sectors.begin()));
  return places;
}

/// The most lanes that share one address, and the number of distinct addresses.
std::pair<unsigned, unsigned> countAddresses(const WarpRequest &request) {
  llvm::SmallDenseMap<int64_t, unsigned, kMaxLanes> lanes;
  unsigned most = 0;
  for (LaneMask rest = request.active; rest != 0; rest &= rest - 1)
    most = std::max(most, ++lanes[request.addresses[std::countr_zero(rest)] & (INT64_MAX >> 1)]);
  return {most, lanes.size()};
}

/// How many times longer a store takes at `ratio` times its ideal sectors, even if its gaps are written later.
double scatteredStoreSlowdown(double ratio) {
  struct Point {
    double ratio, slowdown;
  };
  // Measured on streaming kernels: float3 copies at 3, four floats a thread at 4, a pure store loop at 8.
  constexpr auto kCurve = std::to_array<Point>({{1, 1}, {3, 1.1}, {4, 2.4}, {8, 8.5}});
  for (size_t next = 1; next < kCurve.size(); ++next)
    if (const Point from = kCurve[next - 1], to = kCurve[next]; ratio <= to.ratio)
      return std::lerp(from.slowdown, to.slowdown, std::max(ratio - from.ratio, 0.0) / (to.ratio - from.ratio));
  return kCurve.back().slowdown * ratio / kCurve.back().ratio;
}

/// The share of that slowdown which is left where a warp fills the gaps at once, and L1 can join its stores.
double unjoinedShare(double lines, double storesOfSector) {
  // Measured on records of 2 to 48 numbers, of 1 to 8 bytes each: up to 5 lines and 5 stores a sector cost nothing.
  constexpr double kJoined = 5, kUnjoined = 9;
  return std::clamp((std::max(lines, storesOfSector) - kJoined) / (kUnjoined - kJoined), 0.0, 1.0);
}

/// The stores that a warp makes beside each other, with no other global access between them.
llvm::DenseSet<const Request *> burstsAmong(llvm::ArrayRef<Request> requests, const Target &target) {
  llvm::DenseSet<const Request *> bursts;
  const Request *last = nullptr;
  for (const Request &next : requests) {
    if (next.space != Space::Global)
      continue;
    if (last && last->kind == Event::Kind::Store && next.kind == Event::Kind::Store && last->active == next.active) {
      const unsigned lane = std::countr_zero(next.active);
      if (llvm::AbsoluteValue(fold(Op::Sub, next.address.at(lane), last->address.at(lane), kLong)) < target.sectorBytes)
        bursts.insert_range(std::array{last, &next});
    }
    last = &next;
  }
  return bursts;
}

} // namespace

void Traffic::add(llvm::ArrayRef<Request> requests, Measures &measures) {
  reuse = {};
  const llvm::DenseSet<const Request *> bursts = burstsAmong(requests, target);
  for (const Request &request : requests)
    for (const SiteId site : request.sites) {
      AccessObservation &access = measures.accesses[site];
      if (access.region == kNoRegion) {
        access.region = request.address.from.region;
        access.space = request.space;
        access.kind = request.kind;
        access.isFloat = request.isFloat;
      }
      // A generic pointer may lead to either space; the first one seen is judged.
      if (access.space != request.space)
        continue;
      access.isFragment = request.isFragment;
      const double weight = request.weight / static_cast<double>(request.sites.size());
      access.requests += weight;
      if (request.uncertain || request.address.from.isOpaque()) {
        tallies[site].otherBytes += weight * request.width * std::popcount(request.active);
        continue;
      }
      access.understood += weight;
      tallies[site].bursts += bursts.contains(&request) ? weight : 0;
      access.from.dependOn(request.address.from);
      access.from.step = access.from.step.finer(request.address.from.step);
      count(request, site, weight, access);
    }
}

void Traffic::count(const Request &request, SiteId site, double weight, AccessObservation &access) {
  llvm::SmallVector<int64_t, kMaxLanes> addresses(target.warpSize);
  for (const auto [lane, address] : llvm::enumerate(addresses))
    address = alignedDown(request.address.at(lane), request.width);
  const WarpRequest warp{addresses, request.active, request.width, request.kind == Event::Kind::Store};
  Tally &tally = tallies[site];
  AccessObservation::Example example{.width = request.width};
  if (access.space == Space::Shared) {
    const WavefrontCount wavefronts = countWavefronts(warp, target);
    example = {.actual = wavefronts.actual,
               .ideal = wavefronts.ideal,
               .width = request.width,
               .bank = wavefronts.worstBank,
               .conflictingLanes = wavefronts.worstLanes};
    access.idealWithGaps += weight * wavefronts.ideal;
  } else if (access.space == Space::Constant) {
    example.actual = request.address.lanes ? countAddresses(warp).second : 1;
    access.idealWithGaps += weight;
  } else {
    example = countGlobal(request, warp, weight, access, tally);
  }
  // The compiler sums integers for one address within the warp.
  if (request.kind == Event::Kind::Atomic)
    tally.turns += weight * (request.isFloat || request.address.mayVary() ? countAddresses(warp).first : 1);
  access.actual += weight * example.actual;
  access.ideal += weight * example.ideal;
  if (example.actual * access.worst.ideal > access.worst.actual * example.ideal) {
    example.stride = commonStride(warp);
    example.grain = grainOf(warp);
    example.lanes = placesOf(warp, tally.sectors, target);
    access.worst = example;
  }

  const unsigned first = std::countr_zero(request.active);
  const int64_t moved =
      tally.lastAddresses.empty() ? 0 : fold(Op::Sub, addresses[first], tally.lastAddresses[first], kLong);
  const bool continues = moved != 0 && llvm::AbsoluteValue(moved) <= target.sectorBytes;
  (continues ? tally.steps : tally.runs) += weight;
  if (access.space == Space::Global)
    noteWait(request, continues ? moved : 0, weight, example.actual, tally);
  // An iteration that outweighs the one before stands for trips that were not run.
  if (continues && request.weight > tally.lastWeight && access.space == Space::Global)
    foresee(warp, moved, std::lround(request.weight / tally.lastWeight) - 1);
  tally.lastAddresses.assign(addresses);
  tally.lastWeight = request.weight;
}

AccessObservation::Example Traffic::countGlobal(const Request &request, const WarpRequest &warp, double weight,
                                                AccessObservation &access, Tally &tally) {
  const SectorCount sectors = countSectors(warp, target);
  const AccessObservation::Example example{static_cast<unsigned>(sectors.sectors.size()), sectors.ideal, request.width};
  const unsigned span = std::bit_width(request.active) - std::countr_zero(request.active);
  const auto reach = static_cast<uint64_t>(sectors.sectors.back().index - sectors.sectors.front().index);
  const bool hasGaps = static_cast<unsigned>(std::popcount(request.active)) < span;
  const bool isThinned = hasGaps && reach * target.sectorBytes <= uint64_t{span} * request.width;
  access.idealWithGaps += weight * (isThinned ? example.actual : sectors.ideal);
  const auto idealLines = static_cast<unsigned>(llvm::divideCeil(sectors.ideal * target.sectorBytes, target.lineBytes));
  tally.lines += weight * sectors.lines;
  tally.idealLines += weight * idealLines;
  // L1 has the banks of shared memory.
  tally.wavefronts += weight * (sectors.lines <= idealLines + 1 ? idealLines
                                                                : std::max<double>(countWavefronts(warp, target).actual,
                                                                                   sectors.lines * rates.lineLookUp));
  // Merged accesses each get their part of the fresh bytes, so only the last of them marks those as touched.
  const bool isLastOfRequest = &tally == &tallies[request.sites.back()];
  for (const Sector &sector : sectors.sectors) {
    uint32_t &bytes = touched[request.kind == Event::Kind::Load ? 0 : 1][sector.index];
    // The idle lanes' elements come along, and no other warp will ask for them.
    const uint32_t moved =
        isThinned ? static_cast<uint32_t>(llvm::maskTrailingOnes<uint64_t>(target.sectorBytes)) : sector.bytes;
    tally.freshBytes += weight * std::popcount(moved & ~bytes);
    bytes |= isLastOfRequest ? moved : 0;
  }
  if (example.actual * access.worst.ideal > access.worst.actual * example.ideal)
    tally.sectors = llvm::to_vector_of<int64_t>(llvm::map_range(sectors.sectors, [](Sector s) { return s.index; }));
  return example;
}

void Traffic::noteWait(const Request &request, int64_t moved, double weight, double sectors, Tally &tally) {
  const int64_t address = request.address.at(std::countr_zero(request.active)) & (INT64_MAX >> 1);
  const std::optional<double> distance =
      reuse.visit(address / target.sectorBytes, sectors / static_cast<double>(request.sites.size()), request.weight);
  // A lane that walks on through a sector misses once in each.
  const double missed = moved != 0 ? static_cast<double>(std::abs(moved)) / target.sectorBytes : distance ? 0 : 1;
  tally.misses += weight * missed;
  tally.revisited += weight * sectors * (1 - missed);
  tally.distances += weight * sectors * (1 - missed) * std::log(std::max(distance.value_or(0), sectors));
}

void Traffic::foresee(const WarpRequest &request, int64_t step, int64_t trips) {
  WarpRequest later = request;
  llvm::SmallVector<int64_t, kMaxLanes> addresses(request.addresses);
  later.addresses = addresses;
  // Trips that go further than a sector fill no gap of this request.
  for (int64_t left = std::min(trips, target.sectorBytes / std::abs(step)); left > 0; --left) {
    for (int64_t &address : addresses)
      address = fold(Op::Add, address, step, kLong);
    for (const Sector &sector : countSectors(later, target).sectors)
      foreseen[sector.index] |= sector.bytes;
  }
}

double Traffic::usedShare(const AccessObservation &access, const Tally &tally) const {
  double bytes = 0;
  for (const int64_t sector : tally.sectors)
    bytes += std::popcount(touched[0].lookup(sector) | touched[1].lookup(sector) | foreseen.lookup(sector));
  const double seen =
      tally.sectors.empty() ? 1 : bytes / static_cast<double>(tally.sectors.size() * target.sectorBytes);
  // The iterations and warps that were not run fill the gaps at the index's finest step.
  const uint32_t step = access.from.step.size;
  const bool isShortLoop =
      access.from.step.source == Step::Loop && access.runLength * access.worst.width < target.sectorBytes;
  const double implied = step == 0 || isShortLoop ? 0 : static_cast<double>(access.worst.width) / step;
  return std::clamp(std::max(seen, implied), 1.0 / target.sectorBytes, 1.0);
}

void Traffic::setGlobalFlows(AccessObservation &access, const Tally &tally) const {
  // Rows whose starts are loaded mostly lie end to end, so that what one lane leaves of a sector is the next one's.
  const bool walksPackedRows = access.from.isLaneData() && !isGather(access);
  const double fresh = tally.freshBytes / target.sectorBytes, share = walksPackedRows ? 1 : usedShare(access, tally),
               fetched = std::min(fresh / share, access.actual);
  const bool isLoad = access.kind == Event::Kind::Load;
  const double missShare = std::min(tally.misses / access.understood, 1.0);
  const auto linesFor = [](double sectors, double requested, double lines) {
    return requested > 0 ? sectors * lines / requested : 0;
  };
  Flow &ideal = access.idealFlow, &flow = access.flow;
  ideal = {.wavefronts = tally.idealLines,
           .sectors = isLoad ? fresh : access.ideal,
           .distinct = fresh,
           .revisited = tally.revisited / access.ratio(),
           .missShare = access.ratio() > 2 && missShare > 0 ? 1 : missShare,
           .turns = tally.turns};
  ideal.lines = linesFor(ideal.sectors, access.ideal, tally.idealLines);
  flow = {.wavefronts = tally.wavefronts,
          .sectors = isLoad ? fetched : access.actual,
          .distinct = fetched,
          .revisited = tally.revisited,
          .missShare = missShare,
          .turns = tally.turns};
  flow.lines = linesFor(flow.sectors, access.actual, tally.lines);
  flow.reuseDistance = tally.revisited > 0 ? std::exp(tally.distances / tally.revisited) : 0;
  ideal.reuseDistance = flow.reuseDistance / access.ratio();
  const bool isSparse = share <= 0.5;
  if (isSparse && (access.worst.stride == 0 || access.worst.stride >= 2 * target.sectorBytes))
    flow.dramFactor =
        access.worst.stride == 0 || access.worst.stride > target.lineBytes ? rates.scatteredSector : rates.loneSector;
  // A sector that is written in part is read first.
  if (access.kind == Event::Kind::Store)
    flow.dramFactor = isSparse ? 2 * flow.dramFactor : 1;
  if (access.kind == Event::Kind::Store && !isSparse) {
    const double storesOfSector =
        access.worst.stride == 0
            ? access.ratio()
            : static_cast<double>(std::min<int64_t>(access.worst.stride, target.sectorBytes)) / access.worst.width;
    const double unjoined = std::lerp(1, unjoinedShare(tally.lines / access.understood, storesOfSector),
                                      tally.bursts / access.understood),
                 slowdown = std::lerp(1, scatteredStoreSlowdown(access.actual / access.idealWithGaps), unjoined);
    const double merged = access.ideal * slowdown * target.sectorBytes / rates.dramBytes * rates.l2SectorsWritten;
    flow.sectors = std::clamp(merged, access.ideal, 1.2 * access.actual);
    flow.lines = std::lerp(ideal.lines, flow.lines, unjoined);
  }
}

void Traffic::finish(Measures &measures) const {
  for (auto &[site, access] : measures.accesses) {
    const Tally &tally = tallies.at(site);
    access.runLength = 1 + tally.steps / std::max(tally.runs, 1e-9);
    if (access.space == Space::Shared) {
      const double floatTurn = access.from.followsThread() ? rates.sharedFloatAtomic : rates.contendedFloatAtomic;
      access.flow.wavefronts = std::max(access.actual, tally.turns) * (access.isFloat ? floatTurn : 1);
      access.idealFlow.wavefronts = std::max(access.ideal, tally.turns) * (access.isFloat ? floatTurn : 1);
      access.flow.turns = access.idealFlow.turns = tally.turns;
    } else if (access.space == Space::Constant) {
      access.flow.wavefronts = access.actual > access.ideal ? access.actual * rates.constantAddress : 0;
      access.idealFlow.wavefronts = access.actual > access.ideal ? access.understood : 0;
    } else if (access.understood > 0) {
      setGlobalFlows(access, tally);
    }
    // What is not understood is taken to be ideal.
    const double other = access.requests - access.understood,
                 sectors = access.space == Space::Global ? tally.otherBytes / target.sectorBytes : 0;
    for (Flow *flow : {&access.flow, &access.idealFlow}) {
      flow->wavefronts += other;
      flow->sectors += sectors;
      flow->distinct += sectors;
      flow->missShare = std::lerp(flow->missShare, 1, other / access.requests);
    }
  }
}

} // namespace warplint

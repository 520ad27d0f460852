#include "checks/measure/Traffic.h"

#include <cmath>

namespace warplint {
namespace {

/// The distance between active neighbours, where most of them agree on it.
int64_t commonStride(const WarpRequest &request) {
  llvm::SmallVector<int64_t, kMaxLanes> strides;
  std::optional<int64_t> previous;
  for (const auto [lane, address] : llvm::enumerate(request.addresses))
    if (hasLane(request.active, lane)) {
      if (previous && *previous != address)
        strides.push_back(llvm::AbsoluteValue(fold(Op::Sub, address, *previous, kLong)) & INT64_MAX);
      previous = address;
    }
  if (strides.empty())
    return 0;
  llvm::sort(strides);
  const int64_t median = strides[strides.size() / 2];
  return 2 * static_cast<size_t>(llvm::count(strides, median)) > strides.size() ? median : 0;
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

} // namespace

void Traffic::add(llvm::ArrayRef<Request> requests, Measures &measures) {
  for (const Request &request : requests)
    for (const SiteId site : request.sites) {
      AccessObservation &access = measures.accesses[site];
      if (access.region == kNoRegion) {
        access.region = request.address.from.region;
        access.space = request.space;
      }
      // A generic pointer may lead to either space; the first one seen is judged.
      if (access.space != request.space)
        continue;
      access.isFragment = request.isFragment;
      const double weight = request.weight / static_cast<double>(request.sites.size());
      access.requests += weight;
      if (request.uncertain || request.address.from.isOpaque())
        continue;
      access.understood += weight;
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
  tally.isStore = request.kind == Event::Kind::Store;
  AccessObservation::Example example{.width = request.width};

  if (access.space == Space::Shared) {
    const WavefrontCount wavefronts = countWavefronts(warp, target);
    example = {wavefronts.actual, wavefronts.ideal, request.width, 0, wavefronts.worstBank, wavefronts.worstLanes};
    access.idealWithGaps += weight * wavefronts.ideal;
  } else {
    const SectorCount sectors = countSectors(warp, target);
    example.actual = sectors.sectors.size();
    example.ideal = sectors.ideal;
    const unsigned span = std::bit_width(request.active) - std::countr_zero(request.active);
    const auto reach = static_cast<uint64_t>(sectors.sectors.back().index - sectors.sectors.front().index);
    const bool hasGaps = static_cast<unsigned>(std::popcount(request.active)) < span;
    access.idealWithGaps +=
        weight *
        (hasGaps && reach * target.sectorBytes <= uint64_t{span} * request.width ? example.actual : sectors.ideal);
    tally.lines += weight * sectors.lines;
    tally.idealLines +=
        weight * static_cast<double>(llvm::divideCeil(sectors.ideal * target.sectorBytes, target.lineBytes));
    for (const Sector &sector : sectors.sectors) {
      uint32_t &bytes = touched[request.kind == Event::Kind::Load ? 0 : 1][sector.index];
      tally.freshBytes += request.weight * std::popcount(sector.bytes & ~bytes);
      bytes |= sector.bytes;
    }
    if (example.actual * access.worst.ideal > access.worst.actual * example.ideal)
      tally.sectors = llvm::to_vector_of<int64_t>(llvm::map_range(sectors.sectors, [](Sector s) { return s.index; }));
  }
  access.actual += weight * example.actual;
  access.ideal += weight * example.ideal;
  if (example.actual * access.worst.ideal > access.worst.actual * example.ideal) {
    example.stride = commonStride(warp);
    example.lanes = placesOf(warp, tally.sectors, target);
    access.worst = example;
  }

  const unsigned first = std::countr_zero(request.active);
  const int64_t moved =
      tally.lastAddresses.empty() ? 0 : fold(Op::Sub, addresses[first], tally.lastAddresses[first], kLong);
  const bool continues = moved != 0 && llvm::AbsoluteValue(moved) <= target.sectorBytes;
  (continues ? tally.steps : tally.runs) += weight;
  // A pass that outweighs the one before stands for trips that were not run.
  if (continues && request.weight > tally.lastWeight && access.space != Space::Shared)
    foresee(warp, moved, std::lround(request.weight / tally.lastWeight) - 1);
  tally.lastAddresses.assign(addresses);
  tally.lastWeight = request.weight;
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

void Traffic::finish(Measures &measures) const {
  uint32_t gridAxes = 0;
  for (const AccessObservation &access : llvm::make_second_range(measures.accesses))
    gridAxes |= access.from.blockAxes();

  for (auto &[site, access] : measures.accesses) {
    if (access.understood == 0) {
      access.demand = access.idealDemand = {.l1 = access.requests};
      continue;
    }
    const Tally &tally = tallies.at(site);
    const double scale = access.requests / access.understood;
    access.runLength = 1 + tally.steps / std::max(tally.runs, 1e-9);
    if (access.space == Space::Shared) {
      access.demand = {.l1 = access.actual * scale};
      access.idealDemand = {.l1 = access.ideal * scale};
      continue;
    }
    // What several blocks read comes from L2 for all but the first, and so does a gathered table, as a rule.
    const bool isCached = (access.from.blockAxes() & gridAxes) != gridAxes || isGather(access);
    const auto price = [&](double lines, double fetched, double requested) {
      Demand demand{.l1 = lines * scale, .l2 = (tally.isStore ? requested : fetched) * scale * kCyclesPerL2Sector};
      demand.dram = isCached ? 0 : fetched * scale * kCyclesPerDramSector;
      return demand;
    };
    const double fresh = tally.freshBytes / target.sectorBytes;
    const double fetched = fresh / usedShare(access, tally);
    access.idealDemand = price(tally.idealLines, fresh, access.ideal);
    // Measured: a load that spans a few lines costs no more than its bytes do.
    constexpr double kFreeLines = 10;
    const bool isCompact = !tally.isStore && tally.lines <= kFreeLines * access.understood;
    access.demand =
        price(isCompact ? tally.idealLines : tally.lines, isGather(access) ? fresh : fetched, access.actual);
    if (tally.isStore && !isGather(access)) {
      const double excess = scatteredStoreSlowdown(access.actual / access.idealWithGaps) - 1;
      access.demand.dram =
          std::max(access.demand.dram, access.idealDemand.dram + excess * fresh * scale * kCyclesPerDramSector);
    }
  }
}

} // namespace warplint

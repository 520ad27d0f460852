#include "checks/target/MemoryRules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <array>
#include <bit>

namespace warplint {
namespace {

bool sharesAddressWithPartner(const WarpRequest &request, unsigned distance) {
  for (unsigned lane = 0; lane < request.addresses.size(); ++lane) {
    const unsigned partner = lane ^ distance;
    if (hasLane(request.active, lane) && hasLane(request.active, partner) &&
        request.addresses[lane] != request.addresses[partner])
      return false;
  }
  return true;
}

/// Wide accesses go by half or quarter warp, and by twice that where neighbours pair up on addresses.
unsigned lanesServedTogether(const WarpRequest &request, const Target &target) {
  const unsigned lanes = target.banks * target.bankBytes / std::max(request.width, target.bankBytes);
  if (lanes < target.banks && target.isNvidia() &&
      (sharesAddressWithPartner(request, 1) || sharesAddressWithPartner(request, 2)))
    return 2 * lanes;
  return lanes;
}

} // namespace

SectorCount countSectors(const WarpRequest &request, const Target &target) {
  llvm::SmallVector<int64_t, kMaxLanes> starts;
  for (const auto [lane, address] : llvm::enumerate(request.addresses))
    if (hasLane(request.active, lane))
      starts.push_back(address & (INT64_MAX >> 1));
  if (!llvm::is_sorted(starts))
    llvm::sort(starts);

  SectorCount count;
  const int sectorShift = std::countr_zero(target.sectorBytes);
  const int lineShift = std::countr_zero(target.lineBytes) - sectorShift;
  int64_t covered = 0;
  unsigned bytes = 0;
  for (const int64_t start : starts) {
    const int64_t end = start + request.width;
    for (int64_t at = std::max(start, covered); at < end; at = covered) {
      const int64_t index = at >> sectorShift;
      covered = std::min(end, (index + 1) << sectorShift);
      if (count.sectors.empty() || count.sectors.back().index >> lineShift != index >> lineShift)
        ++count.lines;
      if (count.sectors.empty() || count.sectors.back().index != index)
        count.sectors.push_back({index, 0});
      count.sectors.back().bytes |= llvm::maskTrailingOnes<uint32_t>(covered - at) << (at - (index << sectorShift));
      bytes += covered - at;
    }
  }
  count.ideal = llvm::divideCeil(bytes, target.sectorBytes);
  return count;
}

WavefrontCount countWavefronts(const WarpRequest &request, const Target &target) {
  WavefrontCount count;
  unsigned worstDepth = 0;
  const unsigned group = lanesServedTogether(request, target);
  // Accesses are aligned to their width, so a lane's first word decides for all of its words.
  const int wordShift = std::countr_zero(target.bankBytes);
  for (unsigned first = 0; first < request.addresses.size(); first += group) {
    std::array<LaneMask, kMaxLanes> askers{};
    unsigned depth = 0;
    const bool isScattered = request.width == 16 && !request.isStore && target.wideReadGroups[0] != 0;
    const LaneMask together =
        isScattered ? LaneMask{target.wideReadGroups[first / group % 4]} << (first & 32) : firstLanes(group) << first;
    for (LaneMask lanes = together & request.active & firstLanes(request.addresses.size()); lanes != 0;
         lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const int64_t word = request.addresses[lane] >> wordShift;
      const auto bank = static_cast<unsigned>(word & (target.banks - 1));
      bool broadcast = false;
      for (LaneMask rest = askers[bank]; rest && !broadcast; rest &= rest - 1)
        broadcast = request.addresses[std::countr_zero(rest)] >> wordShift == word;
      if (broadcast)
        continue;
      askers[bank] |= LaneMask{1} << lane;
      depth = std::max<unsigned>(depth, std::popcount(askers[bank]));
      if (depth > worstDepth) {
        worstDepth = depth;
        count.worstBank = bank;
        count.worstLanes = askers[bank];
      }
    }
    count.actual += depth;
    count.ideal += depth > 0 ? 1 : 0;
  }
  return count;
}

} // namespace warplint

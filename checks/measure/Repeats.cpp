#include "checks/measure/Repeats.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace warplint {

std::map<SiteId, Repeats> measureRepeats(const Trace &trace) {
  std::map<SiteId, Repeats> sites;
  llvm::DenseSet<uint64_t> stored;
  llvm::SmallDenseMap<RegionId, double, 8> places;
  for (const Event &event : trace.events) {
    if (event.kind == Event::Kind::Barrier || event.kind == Event::Kind::Fence)
      stored.clear();
    if (event.kind != Event::Kind::Load && event.kind != Event::Kind::Store)
      continue;
    const Access &access = trace.accessOf(event);
    if (!access.isIssued() || !access.isMergeable || !access.address.from.isUnderstood() || event.isOnTheSide)
      continue;
    Repeats &seen = sites[event.site];
    seen.region = access.address.from.region;
    seen.executions += event.weight;
    seen.forced += access.isForcedByAlias ? event.weight : 0;
    // Which place data picks is not known at compile time, so it cannot be a register.
    if (access.space != Space::Global || access.address.from.isLoaded())
      continue;
    const uint64_t key = trace.valueOf(access.address).at(std::countr_zero(event.lanes)) & (INT64_MAX >> 1);
    if (stored.contains(key))
      seen.ofOwnStores += event.weight;
    else if (event.kind == Event::Kind::Store && stored.insert(key).second)
      places[seen.region] += event.weight;
  }
  for (Repeats &seen : llvm::make_second_range(sites))
    seen.places = places.lookup(seen.region);
  return sites;
}

} // namespace warplint

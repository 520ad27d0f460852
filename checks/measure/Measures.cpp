#include "checks/measure/Measures.h"

#include "checks/measure/Divergence.h"
#include "checks/measure/Fetch.h"
#include "checks/measure/Traffic.h"
#include "checks/measure/Unrolling.h"
#include "checks/measure/Work.h"

namespace warplint {

Measures measureBlock(llvm::ArrayRef<Trace> traces, const Target &target) {
  Measures measures;
  Traffic traffic(target);
  for (const Trace &trace : traces) {
    const std::vector<double> work = measureWork(trace, target, measures);
    if (&trace == traces.begin())
      measures.fetchedShare = measureFetchedShare(trace, work, target.rates);
    measureDivergence(trace, work, measures);
    traffic.add(requestsOf(trace), measures);
  }
  traffic.finish(measures);
  for (const auto [site, share] : measureMergedLoads(traces.front()))
    if (const auto access = measures.accesses.find(site); access != measures.accesses.end())
      access->second.unmergedShare = share;
  return measures;
}

bool isGather(const AccessObservation &access) {
  constexpr double kShortestRow = 5;
  return access.from.isLaneData() && access.runLength < kShortestRow;
}

} // namespace warplint

#include "checks/measure/Profile.h"

namespace warplint {

static Flow likelyFlowOf(const AccessObservation &access) {
  Flow flow = access.flow;
  // Real indices are seldom random, and seldom in order: a gather is taken to lie midway.
  if (isGather(access) && access.space == Space::Global && !access.footprint) {
    for (const auto member : {&Flow::wavefronts, &Flow::sectors, &Flow::lines, &Flow::distinct})
      flow.*member = std::sqrt(flow.*member * access.idealFlow.*member);
    flow.dramFactor = 1;
  }
  return flow;
}

Profile::Profile(llvm::ArrayRef<Trace> traces, const Measures &measures, const GridSample &sample,
                 const LaunchShape &shape, const Target &target)
    : traces(traces), measures(measures), sample(sample), shape(shape), target(target), work(measures.work) {
  assert(!traces.empty());
  for (const auto &[site, access] : measures.accesses) {
    transfers.emplace_hint(transfers.end(), site,
                           Transfer{&access, likelyFlowOf(access), access.requests, access.unmergedShare});
    timingOf(site).issuedShare = access.unmergedShare;
  }
}

SiteTiming &Profile::timingOf(SiteId site) {
  timings.resize(std::max<size_t>(timings.size(), site + 1));
  return timings[site];
}

} // namespace warplint

#include "checks/measure/Cure.h"

#include <cmath>

namespace warplint {
namespace {

/// The iterations for which a cured loop loads at once.
constexpr double kUsualBatch = 8;

bool isEndedByData(const Loop &loop) { return loop.isOpen && loop.from.isLoaded(); }

/// Only the outermost loop that data ends is stretched, so that a nest of them grows no faster than one does.
void changeLoop(const Cure &cure, const Trace &trace, const Event &start, bool isStretched, Profile &profile) {
  const Loop &loop = trace.loops[start.detail];
  const llvm::ArrayRef<Event> body =
      llvm::ArrayRef(trace.events).slice(trace.idOf(start), loop.end - trace.idOf(start));
  double trips = 0;
  for (const EventId iteration : loop.iterations)
    trips += trace[iteration].weight / start.weight;
  const double wanted = cure.shortened.contains(start.site) ? cure.tripShare
                        : isStretched                       ? cure.openTrips / cure.openSharers
                                                            : 1;
  const double stretch = std::max(wanted, 1 / std::max(trips, 1.0));
  trips = std::max(trips * stretch, 1.0);
  const bool isShared = cure.sharedLoops.contains(start.site);
  // Where the grid stays as it is, wider accesses take fewer trips.
  const bool isWidened = cure.spread == 1 && cure.widening > 1 &&
                         llvm::any_of(body, [&](const Event &event) { return cure.widened.contains(event.site); });
  SiteTiming &timing = profile.timingOf(start.site);
  timing.tripScale = stretch / std::min(isShared ? cure.sharers : isWidened ? cure.widening : 1, trips);
  timing.batch = cure.batched.contains(start.site) ? std::min(kUsualBatch, trips) : 1;
  if (const Rates &rates = profile.target.rates; isShared && &trace == profile.traces.data())
    profile.work[start.site][Unit::Latency] +=
        start.weight * std::log2(cure.sharers) * (rates.exchangeLatency + rates.arithmeticLatency) / stretch;
  for (const Event &event : body.take_front(isShared || stretch != 1 ? body.size() : 0)) {
    if (stretch != 1)
      profile.scales[event.site] = stretch;
    if (isShared)
      profile.repeatsOfSites[event.site] =
          std::max<double>(std::popcount(start.lanes) / static_cast<double>(profile.target.warpSize), 1 / cure.sharers);
  }
}

void changeLoops(const Cure &cure, Profile &profile) {
  for (const Trace &trace : profile.traces) {
    EventId openUntil = kNoEvent;
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Loop) {
        const Loop &loop = trace.loops[event.detail];
        const bool isOutermost = isEndedByData(loop) && trace.idOf(event) >= openUntil;
        openUntil = isOutermost ? loop.end : openUntil;
        changeLoop(cure, trace, event, isOutermost, profile);
      }
  }
  profile.scales.erase(kNoSite);
}

void changeArithmetic(const Cure::Sites &sites, Form form, Profile &profile) {
  const Rates &rates = profile.target.rates;
  for (const SiteId site : sites) {
    profile.work[site] = {};
    profile.timingOf(site).form = form;
  }
  for (const Trace &trace : profile.traces.take_front(sites.empty() ? 0 : profile.traces.size()))
    for (const Event &event : trace.events)
      if (sites.contains(event.site)) {
        const Cost cost = costOf(event, trace, rates, form);
        profile.work[event.site][Unit::Issue] += event.weight * cost.instructions * rates.issue;
        profile.work[event.site][cost.pipe] += event.weight * cost.cycles;
      }
}

void changeAccesses(const Cure &cure, Profile &profile) {
  const Target &target = profile.target;
  for (const SiteId site : cure.unchained)
    profile.timingOf(site).isUnchained = true;
  for (const SiteId site : llvm::concat<const SiteId>(cure.removed, cure.dropped))
    profile.timingOf(site).isRemoved = true;
  for (const SiteId site : cure.dropped)
    profile.scales[site] = 0;
  const double warpsLeft = std::ceil(static_cast<double>(profile.shape.threads) * cure.packing / target.warpSize) /
                           (profile.warps() * cure.packing);
  for (auto &[site, transfer] : profile.transfers) {
    Flow &flow = transfer.flow;
    if (cure.ideal.contains(site))
      flow = transfer.seen->idealFlow;
    if (cure.widened.contains(site)) {
      transfer.requests /= cure.widening;
      flow.wavefronts = std::max(transfer.requests, flow.sectors * target.sectorBytes / target.lineBytes);
    }
    // What registers hold is still read or written once.
    if (cure.removed.contains(site))
      transfer.issuedShare = transfer.sentShare = std::min(flow.distinct / std::max(transfer.seen->actual, 1.0), 1.0);
    transfer.isSummed = cure.combined.contains(site);
    // The compiler makes one request of a warp's integers for one address, so fuller warps make fewer.
    if (const AccessObservation &seen = *transfer.seen; seen.kind == Event::Kind::Atomic && !seen.isFloat &&
                                                        seen.from.isExact() && !seen.from.followsThread() &&
                                                        !seen.from.followsBlock())
      for (double *count : {&flow.turns, &flow.sectors, &flow.lines})
        *count *= std::min(warpsLeft, 1.0);
  }
}

void changeLaunch(const Cure &cure, Profile &profile) {
  const Measures &measures = profile.measures;
  double idle = 0;
  for (const SiteId site : cure.evened)
    idle += measures.branches.contains(site) ? measures.branches.at(site).idle : 0;
  profile.issuedShare = std::max(1 - idle / measures.instructions, 1.0 / profile.target.warpSize);
  // Each of the threads that share a loop does for itself what is outside it.
  profile.repeats = cure.usesIdleThreads ? 1 : cure.sharers;
  profile.threadFactor = cure.spread * profile.repeats;
  profile.blockFactor = cure.packing;
  profile.startedShare = cure.started;
  profile.chainShare = 1 / std::max(cure.spread, 1.0);
  profile.shape.registers = cure.registers.value_or(profile.shape.registers);
}

} // namespace

Profile Cure::appliedTo(Profile profile) const {
  assert(sharers >= 1 && packing > 0 && spread > 0);
  changeArithmetic(narrowed, Form::Single, profile);
  changeArithmetic(simplified, Form::Simplified, profile);
  changeLoops(*this, profile);
  changeAccesses(*this, profile);
  changeLaunch(*this, profile);
  return profile;
}

} // namespace warplint

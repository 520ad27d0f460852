#include "checks/measure/Requests.h"
#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;

namespace {

/// A walk has at least this many loads, each from the address that the one before gives.
constexpr unsigned kFewestLinks = 3;

struct Walk {
  RegionId region = kNoRegion;
  /// All requests; those whose address came from an earlier load of the same site; and those that end a fixed chain.
  double requests = 0, chained = 0, deep = 0;
  /// Those that follow a link to where another call has just been by the same way.
  double repeated = 0;
  /// Whether the lanes all take one way.
  bool isCommon = true;
};

/// How many loads of the same line and region lie behind the load's address, as where a helper calls itself for each
/// level.
unsigned depthOf(const Trace &trace, const Event &load, const KernelView &view) {
  unsigned depth = 1;
  for (EventId id = trace.accessOf(load).address.from.load(); id != kNoEvent && depth < kFewestLinks;
       id = trace.accessOf(trace[id]).address.from.load())
    depth += trace.accessOf(trace[id]).address.from.region == trace.accessOf(load).address.from.region &&
                     view.site(trace[id].site).range == view.site(load.site).range
                 ? 1
                 : 0;
  return depth;
}

std::map<SiteId, Walk> walksOf(const Observations &run, const KernelView &view) {
  std::map<SiteId, Walk> walks;
  for (const Trace &trace : run.traces) {
    // The first lane's addresses that a link led to, with the site that went there.
    llvm::DenseMap<int64_t, SiteId> visited;
    llvm::DenseSet<EventId> links;
    for (const Access &access : trace.accesses)
      if (const EventId source = access.address.from.load();
          source != kNoEvent && trace.accessOf(trace[source]).address.from.region == access.address.from.region)
        links.insert(source);
    for (const Event &event : trace.events) {
      if (event.kind == Event::Kind::Iteration || event.kind == Event::Kind::Barrier)
        visited.clear();
      // A link that the loop's test has just read is at hand, and is a link all the same.
      if (event.kind != Event::Kind::Load || !trace.accessOf(event).isUsed)
        continue;
      const Access &access = trace.accessOf(event);
      Walk &walk = walks[event.site];
      walk.region = access.address.from.region;
      walk.requests += event.weight;
      walk.chained += previousLink(trace, event) != kNoEvent ? event.weight : 0;
      walk.deep += depthOf(trace, event, view) >= kFewestLinks ? event.weight : 0;
      walk.isCommon &= !access.address.from.followsThread() && !access.address.from.followsBlock();
      if (!links.contains(trace.idOf(event)) || !access.isIssued() || !access.address.from.isLoaded())
        continue;
      for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1)
        if (const SiteId first =
                visited
                    .try_emplace(trace.valueOf(access.address).at(std::countr_zero(rest)) & (INT64_MAX >> 1),
                                 event.site)
                    .first->second;
            view.site(first).context != view.site(event.site).context)
          walk.repeated += event.weight / std::popcount(event.lanes);
    }
  }
  return walks;
}

/// All that the kernel's call which leads to the site does.
Cure withoutCall(const KernelView &view, const Observations &run, SiteId site) {
  const auto outermostCallTo = [&](SiteId own) {
    const std::vector<const clang::Expr *> calls = view.exploration.sites().callsTo(own);
    return calls.empty() ? nullptr : calls.back();
  };
  Cure cure;
  for (const SiteId own :
       llvm::concat<const SiteId>(llvm::make_first_range(run.work), llvm::make_first_range(run.accesses)))
    if (own != kNoSite && outermostCallTo(own) && outermostCallTo(own) == outermostCallTo(site))
      cure.dropped.insert(own);
  return cure;
}

/// In a contiguous range the links are computed, and the elements are read side by side.
Cure withFlatLayout(const Observations &run, const Diagnosis &finding, RegionId region) {
  Cure cure{.removed = {finding.sites.begin(), finding.sites.end()}};
  cure.unchained = cure.removed;
  for (const auto &[site, access] : run.accesses)
    if (access.region == region && access.from.isLoaded()) {
      cure.ideal.insert(site);
      cure.unchained.insert(site);
    }
  return cure;
}

Diagnosis findingFor(const KernelView &view, const std::vector<Evidence<Walk>> &loads) {
  const Evidence<Walk> &first = loads.front();
  const Observations &run = first.run();
  const RegionId region = first.seen().region;
  const bool isNamed = !view.region(region).name.empty();
  Diagnosis finding = view.findingFor(loads);
  if (llvm::any_of(loads,
                   [](const Evidence<Walk> &load) { return load.seen().repeated > 0 && load.seen().chained == 0; })) {
    view.weigh(finding, first.runs(), withoutCall(view, run, first.site));
    finding.cause = Cause::RepeatedWalk;
    finding.message =
        view.say("this follows the same links that the $thread has just followed, and waits for each again");
    finding.help = "walk once, and answer both questions from the node that is found";
    return finding;
  }
  view.weigh(finding, first.runs(), withFlatLayout(run, finding, region));
  // A structure of a few fixed levels is sparse on purpose.
  if (first.seen().chained == 0 && !first.seen().isCommon)
    finding.caveat = Caveat::Inherent;
  finding.cause = isNamed ? Cause::Index : Cause::Pointer;
  finding.message = view.say("each read {0}{1} needs the address that the one before it loads, so a $thread "
                             "waits out the full memory latency at every step",
                             isNamed ? "of " : "", view.nameOf(region));
  const bool hasRoom =
      !run.scenario.gridSampled &&
      static_cast<double>(run.scenario.blocks() * run.scenario.threads()) < kUnderfilled * view.target.threadCapacity();
  finding.help = view.say(
      first.seen().isCommon && run.scenario.threads() > 1
          ? "every $thread walks the same way: walk it once, and keep a table of the answers"
      : hasRoom ? "walk more chains at once, with a $thread for each; or store a chain's elements in a contiguous range"
                : "store the chain's elements in a contiguous range, so that their addresses can be computed, or "
                  "walk several chains in each $thread");
  return finding;
}

} // namespace

std::vector<Diagnosis> checkPointerChasing(const KernelView &view) {
  const auto isChain = [&](const Observations &run, const Walk &seen) {
    // A fixed look-up of two levels repeats once; a walk goes on. Recursion is followed only that far in any case.
    const double warps = std::ceil(static_cast<double>(run.scenario.threads()) / view.target.warpSize);
    return seen.chained == 0 ? seen.deep > 0 || seen.repeated > 0
                             : seen.chained > warps || seen.requests < 2 * warps || seen.chained > seen.requests / 2;
  };
  // The levels of one walk share the kernel's call that leads to them.
  llvm::MapVector<std::pair<RegionId, const clang::Expr *>, std::vector<Evidence<Walk>>> walks;
  for (const Evidence<Walk> &load :
       view.evidence([&](const Observations &run) { return walksOf(run, view); }, expr())) {
    const RegionId region = load.seen().region;
    const std::vector<const clang::Expr *> calls = view.exploration.sites().callsTo(load.site);
    if (region != kNoRegion && view.region(region).space == Space::Global && load.always(isChain))
      walks[{region, calls.empty() ? nullptr : calls.back()}].push_back(load);
  }
  std::vector<Diagnosis> findings;
  for (const std::vector<Evidence<Walk>> &loads : llvm::make_second_range(walks))
    findings.push_back(findingFor(view, loads));
  return findings;
}

} // namespace warplint

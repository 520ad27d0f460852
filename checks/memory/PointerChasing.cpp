#include "checks/measure/Requests.h"
#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;

namespace {

struct Walk {
  RegionId region = kNoRegion;
  /// All requests, and those whose address came from an earlier load of the same site.
  double requests = 0, chained = 0;
};

std::map<SiteId, Walk> walksOf(const Observations &run) {
  std::map<SiteId, Walk> walks;
  // A link that the loop's test has just read is at hand, and is a link all the same.
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Load && trace.accessOf(event).isUsed) {
        Walk &walk = walks[event.site];
        walk.region = trace.accessOf(event).address.from.region;
        walk.requests += event.weight;
        walk.chained += previousLink(trace, event) != kNoEvent ? event.weight : 0;
      }
  return walks;
}

} // namespace

std::vector<Finding> checkPointerChasing(const KernelView &view) {

  const auto isChain = [&](const Observations &run, const Walk &seen) {
    // A fixed look-up of two levels repeats once; a walk goes on. Recursion is followed only that far in any case.
    const double warps = std::ceil(static_cast<double>(run.scenario.threads()) / view.target.warpSize);
    return seen.chained > 0 && (seen.chained > warps || seen.requests < 2 * warps || seen.chained > seen.requests / 2);
  };
  std::map<std::pair<RegionId, ContextId>, Finding> walks;
  std::map<std::pair<RegionId, ContextId>, std::vector<const Observations *>> runs;
  for (const Evidence<Walk> &load : view.evidence(walksOf, expr())) {
    const RegionId region = load.seen().region;
    if (region == kNoRegion || view.region(region).space != Space::Global || !load.always(isChain))
      continue;
    const auto [walk, isNew] = walks.try_emplace({region, view.site(load.site).context});
    Finding &finding = walk->second;
    if (!isNew) {
      view.addSite(finding, load.site);
      continue;
    }
    finding = view.findingAt(load.site, load.run());
    runs[walk->first] = load.runs();
    finding.cause = view.region(region).name.empty() ? Cause::Pointer : Cause::Index;
    finding.message = view.say("each read {0}{1} needs the address that the one before it loads, so a $thread "
                               "waits out the full memory latency at every step",
                               view.region(region).name.empty() ? "" : "of ", view.nameOf(region));
    finding.help =
        view.say("store the chain's elements in a contiguous range, so that their addresses can be computed, or "
                 "walk several chains in each $thread");
  }
  for (auto &[key, finding] : walks) {
    // In a contiguous range the links are computed, and the elements are read side by side.
    Cure cure{.removed = {finding.sites.begin(), finding.sites.end()}};
    cure.unchained = cure.removed;
    for (const auto &[site, access] : runs[key].front()->accesses)
      if (access.region == key.first && access.from.isLoaded()) {
        cure.ideal.insert(site);
        cure.unchained.insert(site);
      }
    view.weigh(finding, runs[key], cure);
  }
  const auto findings = llvm::make_second_range(walks);
  return {findings.begin(), findings.end()};
}

} // namespace warplint

#include "checks/control/ControlChecks.h"
#include "checks/measure/Iterations.h"
#include "checks/measure/Paths.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;

/// Of the innermost loop of a nest whose bounds all come from one item's data, as those of a box do: the cure that
/// gives an item to a warp, whose lanes then share its area. Unset where the large items are handed to other code.
static std::optional<Cure> cureOfNest(const BranchEvidence &inner) {
  const Observations &run = inner.run();
  const std::map<SiteId, LoopObservation> loops = measureIterations(run.traces);
  const auto isOfItem = [&](SiteId site) {
    const BranchObservation &seen = run.branches.at(site);
    const Trace &trace = run.traces.front();
    const EventId load = seen.from.load();
    return seen.splitByData && load != kNoEvent && load < trace.events.size() &&
           !Enclosure(trace, trace[load].site).loop.isLaneData();
  };
  Cure cure;
  for (const auto &[site, loop] : loops)
    if (site != inner.site && loops.contains(inner.site) && loops.at(inner.site).sites.contains(site))
      return std::nullopt;
    else if (loop.sites.contains(inner.site) && isOfItem(site) && loop.isCountable &&
             loop.dependence <= LoopDependence::Reduction)
      cure.evened.insert(site);
  const auto handsOver = [&](const auto &branch) {
    const BranchObservation &seen = branch.second;
    return seen.mostTrips == 0 && !seen.loop && isOfItem(branch.first) &&
           (seen.leavesFunction ? seen.dataWork > 0 : seen.secondArm > 0);
  };
  if (cure.evened.size() < 2 || !cure.evened.contains(inner.site) || llvm::any_of(run.branches, handsOver))
    return std::nullopt;
  for (const auto &[site, access] : run.accesses)
    if (loops.at(inner.site).sites.contains(site) && access.from.isLaneData() && !isGather(access))
      cure.ideal.insert(site);
  return cure;
}

std::vector<Diagnosis> checkDivergentLoop(const KernelView &view) {
  const auto loop = stmt(anyOf(forStmt(), whileStmt(), doStmt(), cxxForRangeStmt()));
  const auto countsTrips = stmt(anyOf(forStmt(hasIncrement(expr())), cxxForRangeStmt()));
  constexpr double kLeastIdleShare = 0.05;

  std::vector<Diagnosis> findings;
  for (const BranchEvidence &exit : view.evidence(&Observations::branches, stmt(anyOf(loop, ifStmt())))) {
    const bool isLoop = view.matches(exit.site, loop);
    const auto isUneven = [&](const Observations &run, const BranchObservation &seen) {
      // Trips that differ by one are the tail of a strided loop.
      const bool differs = isLoop ? seen.splitByData || seen.tripSpread > 1 : seen.leavesLoop && seen.splitByData;
      return differs && seen.idle >= kLeastIdleShare * run.instructions;
    };
    if (!exit.always(isUneven))
      continue;
    const BranchObservation &seen = exit.seen();
    Diagnosis finding = view.findingAt(exit.site, exit.run());
    if (const std::optional<Cure> nest = isLoop && seen.splitByData ? cureOfNest(exit) : std::nullopt)
      view.weigh(finding, exit.runs(), *nest);
    else
      weighIdling(view, finding, exit);
    // Loaded counts can be sorted beforehand; what a thread counts, or when its search ends, cannot be known in
    // advance.
    const bool isCurable = !seen.splitByData || (view.matches(exit.site, countsTrips) && seen.from.load() != kNoEvent &&
                                                 finding.speedup >= kLeastSpeedupForData);
    if (!isCurable)
      finding.caveat = Caveat::Inherent;
    if (seen.splitByData) {
      finding.cause = Cause::Data;
      finding.message = view.say(
          "each lane leaves this loop when its own data says so, and the $warp runs on until the last one has");
      finding.help = view.say(
          "give each long item a whole $warp, or sort the items by length so that a $warp's lanes finish together");
    } else {
      finding.cause = Cause::ThreadIndex;
      finding.message =
          view.say("the lanes of a $warp differ by up to {0} trips in this loop: on average {1} of {2} are at work",
                   seen.tripSpread, formatCount(std::round(seen.workingLanes / seen.executions)), view.target.warpSize);
      finding.help = view.say("give the lanes of a $warp equal shares, or pair each long item with a short one");
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace warplint

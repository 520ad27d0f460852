#include "checks/control/ControlChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;

std::vector<Finding> checkDivergentLoop(const KernelView &view) {
  const auto loop = stmt(anyOf(forStmt(), whileStmt(), doStmt(), cxxForRangeStmt()));
  const auto countsTrips = stmt(anyOf(forStmt(hasIncrement(expr())), cxxForRangeStmt()));
  constexpr double kLeastIdleShare = 0.05;

  std::vector<Finding> findings;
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
    Finding finding = view.findingAt(exit.site, exit.run());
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

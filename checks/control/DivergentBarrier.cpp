#include "checks/control/ControlChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

/// The branch or loop that keeps some of the block's threads from the barrier.
std::optional<SiteId> culpritOf(const Observations &run, const SyncObservation &seen) {
  if (seen.splitBy)
    return seen.splitBy;
  for (const SiteId guard : seen.guards)
    // Where whole warps take different arms and each arm has a barrier, the hardware pairs them up.
    if (const BranchObservation &branch = run.branches.at(guard);
        branch.leastOutcome < branch.greatestOutcome && std::popcount(branch.barrierArms) == 1 && !branch.hasLeavingArm)
      return guard;
  return std::nullopt;
}

} // namespace

std::vector<Diagnosis> checkDivergentBarrier(const KernelView &view) {
  // One branch is one fault, however many barriers it holds.
  std::map<std::pair<SiteId, Site::Kind>, Diagnosis> findings;
  // Inline `bar.sync` is placed at its string.
  for (const Evidence<SyncObservation> &sync :
       view.evidence(&Observations::syncs, expr(anyOf(callExpr(), stringLiteral())))) {
    const SyncObservation &seen = sync.seen();
    const std::optional<SiteId> culprit = culpritOf(sync.run(), seen);
    if (!culprit ||
        !sync.always([](const Observations &run, const SyncObservation &s) { return culpritOf(run, s).has_value(); }))
      continue;
    const auto [known, isNew] = findings.try_emplace({*culprit, view.site(sync.site).kind});
    Diagnosis &finding = known->second;
    if (!isNew) {
      view.addSite(finding, sync.site);
      continue;
    }
    finding = view.findingAt(sync.site, sync.run());
    if (view.site(sync.site).kind == Site::Kind::Shuffle) {
      finding.cause = Cause::Shuffle;
      finding.message =
          llvm::formatv("the mask names {0} live lanes but only {1} reach this call: the result is undefined",
                        seen.expected, seen.arrived);
      finding.help = "let every lane make the call, or take the mask from `__ballot_sync` ahead of the condition";
    } else {
      finding.cause = Cause::Barrier;
      finding.message =
          seen.splitBy
              ? view.say("only {0} of a $warp's {1} live lanes reach this barrier", seen.arrived, seen.expected)
              : view.say("some of the $block's $threads reach this barrier more often than others");
      finding.message += view.say(": the $block may hang or race");
      finding.help = view.say(
          "move the barrier out of the condition, so that every $thread of the $block reaches it equally often");
    }
    finding.notes.insert(finding.notes.begin(), {view.placeOf(*culprit), view.say("the $threads part ways here")});
  }
  const auto all = llvm::make_second_range(findings);
  return {all.begin(), all.end()};
}

} // namespace warplint

#include "checks/ast/Types.h"
#include "checks/control/ControlChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// Instructions. The compiler predicates an arm shorter than this.
constexpr double kTinyArm = 8;
/// Below this many instructions wasted at each split, latency and memory traffic hide the waste.
constexpr double kLeastWaste = 16;

bool isTwoSided(const BranchObservation &seen) { return seen.secondArm >= kTinyArm * seen.splits; }

/// A guard in a loop of barriers that spreads its working lanes over every warp, as `tid % (2 * s) == 0` does.
bool isInterleavedGuard(const Observations &run, const BranchObservation &seen, unsigned warpSize) {
  return seen.loop && run.branches.at(*seen.loop).barrierArms != 0 && !seen.splitByData && seen.splitChanges &&
         seen.mostStretches >= 4 && std::popcount(seen.splitWarps) >= 2 && !isTwoSided(seen) &&
         seen.workingLanes <= seen.splits * warpSize / 2 && seen.splits >= seen.executions / 3;
}

/// A one-sided branch that packing the threads could not improve, or that guards the end of the data.
bool isIdiom(const BranchObservation &seen) {
  if (seen.splitByData || isTwoSided(seen))
    return false;
  const bool isBoundsGuard = !seen.from.isWrapped() && (seen.from.followsBlock() || seen.from.hasArgument());
  return seen.mostWorkingLanes == 1 || std::popcount(seen.splitWarps) < 2 || isBoundsGuard;
}

/// A lopsided test of data whose yield cannot be guessed: an early exit or a negative index mostly skips padding, which
/// comes in runs, and the first of several nested tests mostly picks out a rare event.
bool isFilter(const KernelView &view, const BranchEvidence &branch) {
  const BranchObservation &seen = branch.seen();
  const auto testsSign =
      ifStmt(hasCondition(binaryOperator(hasAnyOperatorName("<", ">="), hasLHS(hasType(isSignedInteger())),
                                         hasRHS(ignoringImpCasts(integerLiteral(equals(0)))))));
  double idleElsewhere = 0;
  for (const auto &[site, other] : branch.run().branches)
    idleElsewhere += site != branch.site && other.splitByData ? other.idle : 0;
  return (!isTwoSided(seen) || 2 * seen.secondArm < seen.longestArm) &&
         (seen.leavesFunction || view.matches(branch.site, testsSign) || idleElsewhere > seen.idle / 10);
}

std::string cureFor(const BranchObservation &seen) {
  if (seen.splitByData)
    return "sort or compact the work by this condition first, so that the $threads of a $warp agree";
  if (isTwoSided(seen))
    return "assign the arms by $warp, not by lane, so that each $warp takes one of them";
  return "give the work to consecutive $threads, so that whole $warps are busy and the rest retire";
}

} // namespace

std::vector<Finding> checkDivergentBranch(const KernelView &view) {
  const unsigned warpSize = view.target.warpSize;
  const auto diverges = [&](const Observations &run, const BranchObservation &seen) {
    // A jump out of a loop makes the loop uneven, which is the other check's finding.
    if (seen.splits == 0 || seen.leavesLoop)
      return false;
    return isInterleavedGuard(run, seen, warpSize) || (!isIdiom(seen) && seen.idle >= kTinyArm / 2 * seen.splits);
  };

  // The tests of an `else if` chain make one finding.
  llvm::MapVector<std::pair<const Stmt *, ContextId>, std::vector<BranchEvidence>> chains;
  llvm::DenseMap<const Stmt *, const Stmt *> heads;
  for (const BranchEvidence &branch :
       view.evidence(&Observations::branches, stmt(anyOf(ifStmt(), switchStmt(), conditionalOperator())))) {
    const Site &site = view.site(branch.site);
    const Stmt *head = heads.lookup_or(site.stmt, site.stmt);
    if (const auto *test = dyn_cast<IfStmt>(site.stmt))
      heads[test->getElse()] = head;
    if (branch.always(diverges))
      chains[{head, site.context}].push_back(branch);
  }

  std::vector<Finding> findings;
  for (const std::vector<BranchEvidence> &chain : llvm::make_second_range(chains)) {
    const BranchEvidence &first = chain.front();
    const BranchObservation &seen = first.seen();
    Finding finding = view.findingAt(first.site, first.run());
    double idle = 0;
    for (const BranchEvidence &test : chain) {
      idle += test.seen().idle;
      view.addSite(finding, test.site);
    }
    weighIdling(view, finding, chain);
    const double speedup = *finding.speedup;
    const bool pays = seen.splitByData ? speedup >= kLeastSpeedupForData && !isFilter(view, first) &&
                                             idle >= 4 * kLeastWaste * seen.splits
                                       : idle >= kLeastWaste * seen.splits;
    const bool isInterleaved = isInterleavedGuard(first.run(), seen, warpSize);
    if (!isInterleaved && !pays)
      finding.caveat = Caveat::Small;
    finding.cause = seen.splitByData ? Cause::Data : isInterleaved ? Cause::InterleavedGuard : Cause::ThreadIndex;
    const StringRef hedge = seen.splitByData ? "where the data differs between lanes, " : "";
    if (isTwoSided(seen))
      finding.message =
          view.say("{0}this splits a $warp {1} ways and the arms run in turn: about {2} instructions wasted each time",
                   hedge, seen.mostWays + chain.size() - 1, formatCount(std::round(idle / seen.splits)));
    else
      finding.message = view.say("{0}only {1} of a $warp's {2} lanes get past this condition, and the rest sit idle",
                                 hedge, formatCount(std::round(seen.workingLanes / seen.splits)), warpSize);
    finding.help = view.say(cureFor(seen));
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace warplint

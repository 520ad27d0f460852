#include "checks/ast/Types.h"
#include "checks/control/BranchTrees.h"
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

/// In one call. A `switch` is compiled to a test for each way but one.
size_t testsIn(const KernelView &view, llvm::ArrayRef<BranchEvidence> tree) {
  size_t tests = 0;
  for (const BranchEvidence &test : tree)
    if (view.site(test.site).context == view.site(tree.front().site).context)
      tests += std::max(test.seen().mostWays, 2U) - 1;
  return tests;
}

/// Tests of data whose arms do nothing but choose a value.
bool isLookUp(const KernelView &view, llvm::ArrayRef<BranchEvidence> tree) {
  constexpr size_t kFewestTests = 4;
  const auto isStatement = [&](const BranchEvidence &test) { return !isa<Expr>(view.site(test.site).stmt); };
  return testsIn(view, tree) >= kFewestTests && tree.front().seen().splitByData && llvm::any_of(tree, isStatement) &&
         llvm::all_of(tree, [](const BranchEvidence &test) { return test.seen().dataWork == 0; });
}

bool repeatsWork(const BranchObservation &seen) { return isTwoSided(seen) && 2 * seen.commonWork >= seen.secondArm; }

std::string cureFor(const BranchObservation &seen) {
  if (repeatsWork(seen))
    return "move what both arms do out of them: select the operands that differ, and do the common work once";
  if (seen.splitByData)
    return "sort or compact the work by this condition first, so that the $threads of a $warp agree";
  if (isTwoSided(seen))
    return "assign the arms by $warp, not by lane, so that each $warp takes one of them";
  return "give the work to consecutive $threads, so that whole $warps are busy and the rest retire";
}

Diagnosis findingForLookUp(const KernelView &view, const std::vector<BranchEvidence> &tree) {
  const BranchEvidence &first = tree.front();
  Diagnosis finding = view.findingFor(tree);
  weighIdling(view, finding, tree);
  const bool isOfFloat = view.matches(first.site, ifStmt(hasCondition(ignoringParenImpCasts(binaryOperator(
                                                      hasLHS(hasType(hasCanonicalType(realFloatingPointType()))))))));
  finding.cause = Cause::Tree;
  finding.message = view.say(
      "where the data differs between lanes, a $warp goes down nearly all of this tree of {0} tests for each value",
      testsIn(view, tree));
  finding.help = isOfFloat
                     ? "count the bounds that the value passes, or search a table of them, with selects and no branch"
                     : "look the value up in a table";
  return finding;
}

Diagnosis findingForChain(const KernelView &view, const std::vector<BranchEvidence> &chain) {
  const unsigned warpSize = view.target.warpSize;
  const BranchEvidence &first = chain.front();
  const BranchObservation &seen = first.seen();
  Diagnosis finding = view.findingAt(first.site, first.run());
  double idle = 0;
  size_t tests = 0;
  for (const BranchEvidence &test : chain) {
    if (view.site(test.site).context == view.site(first.site).context)
      idle += test.seen().idle, ++tests;
    view.addSite(finding, test.site);
  }
  weighIdling(view, finding, chain);
  // Work that is done once is a gain on any data that splits a warp, and the program's own data leaves no doubt.
  const bool isSure = repeatsWork(seen) || first.run().isOnOwnData;
  const bool pays = seen.splitByData ? (isSure || finding.speedup >= kLeastSpeedupForData) &&
                                           (repeatsWork(seen) || !isFilter(view, first)) &&
                                           idle >= (repeatsWork(seen) ? 1 : 4) * kLeastWaste * seen.splits
                                     : idle >= kLeastWaste * seen.splits;
  const bool isInterleaved = isInterleavedGuard(first.run(), seen, warpSize);
  if (!isInterleaved && !pays)
    finding.caveat = Caveat::Small;

  finding.cause = seen.splitByData ? Cause::Data : isInterleaved ? Cause::InterleavedGuard : Cause::ThreadIndex;
  const StringRef hedge = seen.splitByData && !first.run().isOnOwnData ? "where the data differs between lanes, " : "";
  if (isTwoSided(seen))
    finding.message =
        view.say("{0}this splits a $warp {1} ways and the arms run in turn: about {2} instructions wasted each time",
                 hedge, seen.mostWays + tests - 1, formatCount(std::round(idle / seen.splits)));
  else
    finding.message = view.say("{0}only {1} of a $warp's {2} lanes get past this condition, and the rest sit idle",
                               hedge, formatCount(std::round(seen.workingLanes / seen.splits)), warpSize);
  finding.help = view.say(cureFor(seen));
  return finding;
}

} // namespace

std::vector<Diagnosis> checkDivergentBranch(const KernelView &view) {
  // A jump out of a loop makes the loop uneven, which is the other check's finding.
  const auto splits = [](const Observations &, const BranchObservation &seen) {
    return seen.splits > 0 && !seen.leavesLoop;
  };
  const auto diverges = [&](const Observations &run, const BranchObservation &seen) {
    return splits(run, seen) && (isInterleavedGuard(run, seen, view.target.warpSize) ||
                                 (!isIdiom(seen) && seen.idle >= kTinyArm / 2 * seen.splits));
  };
  std::vector<Diagnosis> findings;
  for (std::vector<BranchEvidence> &tree : treesOf(
           view, view.evidence(&Observations::branches, stmt(anyOf(ifStmt(), switchStmt(), conditionalOperator()))))) {
    const bool onlyChooses = isLookUp(view, tree);
    std::erase_if(tree, [&](const BranchEvidence &test) { return !test.always(splits); });
    const bool isTable = onlyChooses && !tree.empty() && isLookUp(view, tree);
    std::erase_if(tree, [&](const BranchEvidence &test) { return !isTable && !test.always(diverges); });
    if (!tree.empty())
      findings.push_back(isTable ? findingForLookUp(view, tree) : findingForChain(view, tree));
  }
  return findings;
}

} // namespace warplint

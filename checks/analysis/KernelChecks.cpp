#include "checks/analysis/KernelChecks.h"

#include "checks/analysis/Registry.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/finding/Severity.h"
#include "checks/fix/Trial.h"
#include "checks/program/Offload.h"
#include "validation/design/Design.h"
#include "validation/design/DeviceSide.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// Whether two warnings are for one fault, and the second has the better cure.
bool yieldsTo(const Finding &finding, const Finding &other) {
  // Registers in place of the memory leave neither a stride nor a long wait.
  if (other.check == CheckId::RedundantAccess && other.speedup > finding.speedup)
    return finding.check == CheckId::SerialWork ||
           llvm::all_of(finding.sites, [&](unsigned site) { return llvm::is_contained(other.sites, site); });
  // For a small grid with a long loop in each thread, the cure is to share the loop, if that can be done.
  if (finding.cause == Cause::WaitingLoads)
    return other.cause == Cause::SmallGrid;
  return finding.cause == Cause::SmallGrid && !other.sharedLoops.empty();
}

void yieldToBetterCures(llvm::MutableArrayRef<Finding> findings, double leastSpeedup) {
  for (Finding &finding : findings)
    if (llvm::any_of(findings, [&](const Finding &other) {
          return &other != &finding && severityOf(other, leastSpeedup) == Severity::Warning && yieldsTo(finding, other);
        }))
      finding.caveat = Caveat::Outdone;
}

Experiment experimentFor(const KernelView &view, const Finding &finding, const ParsedUnit &unit) {
  if (isOffload(view.kernel))
    return {.obstacle = "validation does not launch a function that a library runs"};
  Experiment experiment = designExperiment(view, finding);
  const auto missing =
      llvm::map_to_vector(unit.missingHeaders, [](const MissingHeader &header) { return header.directive; });
  isolateKernel(*view.exploration.witnessOf(finding.sites.front()).entry->function, unit.errors, missing, experiment);
  return experiment;
}

/// A line is found once for each call, launch and instance that reaches it. A trial costs a parse and covers all the
/// instances, so after a few the line keeps the last one's outcome.
void offerFix(const KernelView &view, const Surroundings &surroundings, llvm::ArrayRef<Finding> earlier,
              Finding &finding, size_t &trialsLeft) {
  constexpr size_t kMostTrials = 3;
  const auto tried =
      llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(earlier, [&](const Finding &other) {
        return other.check == finding.check && other.place == finding.place && other.severity == finding.severity &&
               (other.fix || !other.refusedFix.empty());
      })));
  const auto adoptLast = [&] {
    const Finding &last = *tried.back();
    std::tie(finding.fix, finding.launchOfFix, finding.refusedFix, finding.isFixUntried) =
        std::tie(last.fix, last.launchOfFix, last.refusedFix, last.isFixUntried);
  };
  if (tried.size() >= kMostTrials) {
    adoptLast();
    return;
  }
  const Check &check = allChecks()[static_cast<size_t>(finding.check)];
  for (const auto propose : isOffload(view.kernel) ? check.offloadFixes : check.fixes)
    if (const std::optional<Proposal> proposal = propose(view, finding, surroundings)) {
      // Each launch would choose a factor of its own for the one grid.
      if (proposal->suitsAnyGrid && !tried.empty() && tried.back()->fix && tried.back()->launchOfFix.gridFactor() > 1) {
        adoptLast();
        return;
      }
      if (trialsLeft == 0) {
        finding.refusedFix = "its file has had its share of trials; --diff, --fix and --thorough try every fix";
        finding.isFixUntried = true;
        return;
      }
      --trialsLeft;
      if (tryProposal(view, *proposal, surroundings, finding))
        return;
    }
}

} // namespace

std::vector<Finding> findingsOf(const KernelView &view) {
  std::vector<Finding> findings;
  for (const Check &check : allChecks())
    for (Finding &finding : check.onKernel ? check.onKernel(view) : std::vector<Finding>()) {
      finding.check = check.id;
      findings.push_back(std::move(finding));
    }
  // No sizes were found under which the host's dispatch comes to this launch.
  if (llvm::all_of(view.exploration.plainRuns(), [](const Observations &run) { return run.scenario.missesDispatch; }))
    for (Finding &finding : findings)
      finding.caveat = Caveat::Unsure;
  yieldToBetterCures(findings, view.thresholds.speedup);
  grade(findings, view.thresholds.speedup);
  return findings;
}

void runChecks(const KernelView &view, UnitContext &context, std::vector<Finding> &all) {
  ASTContext &ast = view.ast();
  std::vector<Finding> findings = findingsOf(view);
  // Matchers look up parents in a map that is made once, and would lack the instances that were defined since.
  std::vector<Decl *> reached;
  for (const FunctionDecl *function :
       findings.empty() ? llvm::SmallVector<const FunctionDecl *, 0>() : Reach(view.kernel).functions.takeVector())
    if (isUserCode(function->getLocation(), ast))
      reached.push_back(const_cast<FunctionDecl *>(function));
  const llvm::scope_exit restore([&, whole = ast.getTraversalScope().vec()] { ast.setTraversalScope(whole); });
  ast.setTraversalScope(reached);
  for (Finding &finding : findings) {
    offerFix(view, context.surroundingsOf(view), all, finding, context.trialsLeft);
    if (const StringRef cure = view.language().cureFor(finding); !cure.empty())
      finding.help = cure;
    if (context.options.plansValidation)
      finding.experiment = experimentFor(view, finding, context.unit);
    all.push_back(std::move(finding));
  }
}

} // namespace warplint

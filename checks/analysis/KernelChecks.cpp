#include "checks/analysis/KernelChecks.h"

#include "checks/analysis/Registry.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/finding/Severity.h"
#include "checks/program/Offload.h"
#include "validation/design/Design.h"
#include "validation/design/DeviceSide.h"

namespace warplint {
using namespace clang;
namespace {

/// Whether two warnings are for one fault, and the second has the better cure.
bool yieldsTo(const Diagnosis &finding, const Diagnosis &other) {
  // Registers in place of the memory leave neither a stride nor a long wait.
  if (other.check == CheckId::RedundantAccess && other.speedup > finding.speedup)
    return finding.check == CheckId::SerialWork ||
           llvm::all_of(finding.sites, [&](unsigned site) { return llvm::is_contained(other.sites, site); });
  // Wider accesses come with fewer blocks, and so does the cure for an atomic in each.
  if (finding.cause == Cause::ShortBlocks)
    return other.check == CheckId::NarrowAccess || other.check == CheckId::ContendedAtomic;
  // For a small grid with a long loop in each thread, the cure is to share the loop, if that can be done.
  if (finding.cause == Cause::WaitingLoads)
    return other.cause == Cause::SmallGrid;
  return finding.cause == Cause::SmallGrid && !other.sharedLoops.empty();
}

/// Assumed sizes add their error to the model's, so at those a gain must clear the threshold twice over. That spares
/// idle lanes, which are the same at any size, and loops that data ends, for which few trips are assumed. A kernel with
/// no launch in view is judged on its text alone, at the plain threshold.
bool isWithinError(const KernelView &view, const Diagnosis &finding) {
  if (!view.launch || !finding.speedup || finding.speedup >= view.thresholds.speedup * view.thresholds.speedup ||
      llvm::is_contained({CheckId::DivergentBranch, CheckId::LowOccupancy}, finding.check))
    return false;
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  return !run.isSized() && llvm::none_of(run.traces.front().loops, [](const Loop &loop) { return loop.isOpen; });
}

void yieldToBetterCures(llvm::MutableArrayRef<Diagnosis> findings, double leastSpeedup) {
  for (Diagnosis &finding : findings)
    if (llvm::any_of(findings, [&](const Diagnosis &other) {
          return &other != &finding && severityOf(other, leastSpeedup) == Severity::Warning && yieldsTo(finding, other);
        }))
      finding.caveat = Caveat::Outdone;
}

} // namespace

Experiment experimentFor(const KernelView &view, const Diagnosis &finding, const Plan *plan, const ParsedUnit &unit) {
  if (isOffload(view.kernel))
    return {.obstacle = "validation does not launch a function that a library runs"};
  Experiment experiment =
      designExperiment(view, finding, [&](const Scenario &scenario) { return relaunched(scenario, *plan, view); });
  isolateKernel(*view.exploration.witnessOf(finding.sites.front()).entry->function, unit, experiment);
  return experiment;
}

KernelScope::KernelScope(const KernelView &view) : ast(view.ast()), whole(ast.getTraversalScope().vec()) {
  std::vector<Decl *> reached;
  for (const Reach reach(view.kernel); const FunctionDecl *function : reach.functions)
    if (isUserCode(function->getLocation(), ast))
      reached.push_back(const_cast<FunctionDecl *>(function));
  ast.setTraversalScope(reached);
}

std::vector<Diagnosis> diagnosesOf(const KernelView &view) {
  std::vector<Diagnosis> findings;
  for (const Check &check : allChecks())
    for (Diagnosis &finding : check.onKernel ? check.onKernel(view) : std::vector<Diagnosis>()) {
      finding.check = check.id;
      if (finding.caveat == Caveat::None && isWithinError(view, finding))
        finding.caveat = Caveat::Unsure;
      findings.push_back(std::move(finding));
    }
  // No sizes were found under which the host's dispatch comes to this launch.
  if (llvm::all_of(view.exploration.plainRuns(), [](const Observations &run) { return run.scenario.missesDispatch; }))
    for (Finding &finding : findings)
      finding.caveat = Caveat::Unsure;
  yieldToBetterCures(findings, view.thresholds.speedup);
  for (Finding &finding : findings)
    grade(finding, view.thresholds.speedup);
  return findings;
}

std::vector<Finding> findingsOf(const KernelView &view) {
  const std::vector<Diagnosis> diagnoses = diagnosesOf(view);
  return {diagnoses.begin(), diagnoses.end()};
}

std::vector<Diagnosis> runChecks(const KernelView &view, UnitContext &context, Search &search) {
  const AnalysisOptions &options = context.options;
  std::vector<Diagnosis> findings = diagnosesOf(view);
  for (Diagnosis &finding : findings) {
    const Plan *plan =
        options.editSearch == EditSearch::None ? nullptr : search.offerFix(view, context.surroundingsOf(view), finding);
    if (const StringRef cure = view.language().cureFor(finding); !cure.empty())
      finding.help = cure;
    if (options.plansValidation) {
      // Not around the search, which needs the unit's own declarations.
      const KernelScope scope(view);
      finding.experiment = experimentFor(view, finding, plan, context.unit);
    }
  }
  return findings;
}

} // namespace warplint

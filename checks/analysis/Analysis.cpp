#include "checks/analysis/Analysis.h"

#include "checks/analysis/RecordedKernels.h"
#include "checks/analysis/Registry.h"
#include "checks/ast/Source.h"
#include "checks/finding/Severity.h"
#include "checks/host/Rounds.h"
#include "checks/instances/Instances.h"
#include "checks/program/Offload.h"
#include "checks/report/Fitness.h"
#include "checks/search/HostSearch.h"

namespace warplint {
using namespace clang;
namespace {

/// Groups the unit's kernels by their text. A function that a library cannot call is listed as skipped.
std::vector<WrittenKernel> findKernels(UnitContext &context) {
  llvm::MapVector<const FunctionDecl *, std::vector<const FunctionDecl *>> byPattern;
  std::map<SourceLocation, const FunctionDecl *> authors;
  for (const FunctionDecl *kernel : context.index.kernels()) {
    if (isOffload(*kernel))
      defineInstance(*kernel, context.unit);
    const FunctionDecl &author = authorOf(*kernel);
    if (isOffload(author)) {
      context.result.kernels.push_back(
          {.name = "lambda",
           .place = placeOf(functorOf(author)->getLocation(), context.unit.ast),
           .coverage = KernelResult::Coverage::Skipped,
           .gap = {"it did not compile with the arguments that its launch gives it", Gap::Kind::CompileError}});
      continue;
    }
    // A lambda in a template has no pattern, but its instances share their place.
    const FunctionDecl *pattern = &author == kernel ? kernel->getTemplateInstantiationPattern()
                                                    : authors.try_emplace(author.getLocation(), kernel).first->second;
    std::vector<const FunctionDecl *> &instances = byPattern[pattern ? pattern : kernel];
    if (!kernel->isDependentContext())
      instances.push_back(kernel);
  }
  std::vector<WrittenKernel> kernels;
  for (auto &[pattern, instances] : byPattern)
    kernels.push_back({pattern, std::move(instances)});
  return kernels;
}

void analyseKernels(UnitContext &context) {
  const RecordedKernels recorded(context.options.recorded);
  for (const WrittenKernel &written : findKernels(context)) {
    KernelAnalyser kernel(written, context);
    if (const bool isRecorded = recorded.run(kernel);
        !isRecorded && context.options.editSearch == EditSearch::Candidates)
      kernel.result.basis = KernelResult::Basis::Guessed;
    else if (!isRecorded && !context.options.onlyMatchesLaunches)
      kernel.runFromSource();
    context.result.kernels.push_back(kernel.finish());
  }
  for (KernelResult &kernel : context.result.kernels) {
    for (Finding &finding : kernel.findings) {
      spareShortLaunch(finding, context.timed);
      grade(finding, context.options.thresholds.speedup);
    }
  }
}

void analyseHost(UnitContext &context) {
  const AnalysisOptions &options = context.options;
  HostView host{context.unit.ast,        context.index,
                options.target,          options.thresholds,
                options.plansValidation, [&](const CallExpr &call) { return context.workloadOf(call); }};
  host.programs = programsOf(host);
  context.result.libraryCalls = fitnessOfLibraryCalls(host);
  std::vector<HostDiagnosis> findings;
  for (const Check &check : allChecks())
    for (HostDiagnosis &finding : check.onHost ? check.onHost(host) : std::vector<HostDiagnosis>()) {
      finding.check = check.id;
      grade(finding, options.thresholds.speedup);
      findings.push_back(std::move(finding));
    }
  if (options.editSearch != EditSearch::None)
    offerHostFixes(findings, context.unit, options.target, context.surroundings(), context.trialsLeft);
  llvm::append_range(context.result.hostFindings, findings);
}

} // namespace

Analysis analyse(ParsedUnit &unit, const AnalysisOptions &options, const Reparser &reparse) {
  UnitContext context(unit, options, reparse);
  analyseKernels(context);
  if (!options.onlyMatchesLaunches && options.editSearch != EditSearch::Candidates)
    analyseHost(context);
  return {std::move(context.result), std::move(context.reader.foreign), context.index.kernels()};
}

} // namespace warplint

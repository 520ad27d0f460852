#include "checks/Analysis.h"

#include "checks/Fitness.h"
#include "checks/Registry.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/launch/LaunchReader.h"

namespace warplint {
using namespace clang;
namespace {

using Basis = KernelResult::Basis;
using Coverage = KernelResult::Coverage;

constexpr size_t kMostLaunchesOfAnInstance = 16;

/// No further instance of a template is started after this many steps.
constexpr uint64_t kStepsForInstances = 300'000;

/// Neighbours in a dispatch tend to be alike, so the last comes first, then the first, the middle one, and so on.
std::vector<const FunctionDecl *> farthestFirst(llvm::ArrayRef<const FunctionDecl *> instances) {
  llvm::SetVector<const FunctionDecl *> ordered;
  ordered.insert_range(instances.take_back());
  for (size_t stride = std::bit_ceil(instances.size()); stride > 0; stride /= 2)
    for (size_t at = 0; at < instances.size(); at += stride)
      ordered.insert(instances[at]);
  return {ordered.begin(), ordered.end()};
}

class UnitAnalyser {
public:
  UnitAnalyser(ASTContext &ast, const ParseErrors &errors, const AnalysisOptions &options)
      : ast(ast), errors(errors), options(options), index(ast), reader(index) {}

  Analysis run() {
    llvm::MapVector<const FunctionDecl *, std::vector<const FunctionDecl *>> instancesByPattern;
    for (const FunctionDecl *kernel : index.kernels()) {
      const FunctionDecl *pattern = kernel->getTemplateInstantiationPattern();
      std::vector<const FunctionDecl *> &instances = instancesByPattern[pattern ? pattern : kernel];
      if (!kernel->isDependentContext())
        instances.push_back(kernel);
    }
    Analysis analysis;
    for (const auto &[pattern, instances] : instancesByPattern)
      analysis.result.kernels.push_back(analyseKernel(*pattern, instances));
    const HostView host{ast, index, options.target, options.designExperiment != nullptr};
    analysis.result.libraryCalls = fitnessOfLibraryCalls(host);
    for (const Check &check : allChecks())
      if (check.onHost)
        for (Finding &finding : check.onHost(host)) {
          finding.check = check.id;
          analysis.result.hostFindings.push_back(std::move(finding));
        }
    analysis.foreignLaunches = std::move(reader.foreign);
    return analysis;
  }

private:
  auto foreignLaunchesOf(const FunctionDecl &kernel) const {
    return llvm::make_filter_range(options.foreignLaunches, [&kernel](const Launch &launch) {
      return launch.kernel == linkName(kernel) || launch.kernel == plainName(kernel);
    });
  }

  bool hasLaunch(const FunctionDecl &kernel) const {
    return reader.launches(kernel) || !foreignLaunchesOf(kernel).empty();
  }

  std::vector<const Launch *> launchesOf(const FunctionDecl &kernel) {
    std::vector<const Launch *> distinct;
    const auto add = [&](const Launch &launch) {
      if (distinct.size() < kMostLaunchesOfAnInstance &&
          llvm::none_of(distinct, [&](const Launch *known) { return known->isLike(launch); }))
        distinct.push_back(&launch);
    };
    for (const Launch *launch : reader.launchesOf(kernel))
      add(*launch);
    llvm::for_each(foreignLaunchesOf(kernel), add);
    return distinct;
  }

  KernelResult analyseKernel(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances) {
    KernelResult result{.name = pattern.getQualifiedNameAsString(),
                        .place = placeOf(pattern.getLocation(), ast),
                        .coverage = Coverage::Skipped,
                        .basis = Basis::LeftToOwner,
                        .isExported = pattern.isExternallyVisible()};
    const bool isLaunched = llvm::any_of(instances, [&](const FunctionDecl *instance) { return hasLaunch(*instance); });
    const bool isInstantiated = pattern.isDependentContext() && !instances.empty();
    if (!isLaunched && !isInstantiated && !options.owns(result.place.file))
      return result;

    result.basis = isLaunched ? Basis::Launched : instances.empty() ? Basis::Guessed : Basis::Unlaunched;
    steps = 0;
    for (const FunctionDecl *instance : farthestFirst(instances)) {
      // Explicit instances that nothing here launches add little to one that is launched, and guess its block.
      if (isLaunched && !hasLaunch(*instance))
        continue;
      if (steps > kStepsForInstances && !options.isThorough) {
        ++result.instancesLeft;
        continue;
      }
      options.instantiate(*instance);
      explore({instance}, launchesOf(*instance), result);
    }
    if (instances.empty()) {
      const GuessedInstances guessed = options.guessInstances(pattern);
      result.reason = guessed.failure;
      if (!guessed.instances.empty())
        explore(guessed.instances, launchesOf(pattern), result);
    }
    mergeFindings(result.findings);
    return result;
  }

  void explore(const std::vector<const FunctionDecl *> &instances, std::vector<const Launch *> given,
               KernelResult &result) {
    const FunctionDecl &kernel = *instances.front();
    const std::optional<ParseErrors::Damage> damage = errors.damageTo(kernel);
    if (kernel.isInvalidDecl() || !kernel.getBody() || (damage && !damage->recovered)) {
      if (result.coverage == Coverage::Skipped)
        result.reason = "it did not compile" + (damage ? ": " + damage->message : "");
      return;
    }
    if (given.empty())
      given.push_back(nullptr);
    KernelHints hints = options.hintsFor(kernel);
    std::vector<KernelEntry> entries;
    entries.reserve(instances.size());
    for (const FunctionDecl *instance : instances)
      entries.push_back(options.language.entryOf(*instance));
    hints.block = hints.block ? hints.block : entries.front().requiredBlock;
    for (const Launch *launch : given) {
      const Exploration exploration({entries, launch, hints, options.fallbackBlock}, options.target, errors);
      steps += exploration.stepsTaken();
      const std::string gap = damage ? "a part of it did not compile: " + damage->message : exploration.gap();
      if (result.coverage == Coverage::Skipped || (!gap.empty() && result.coverage == Coverage::Full)) {
        result.coverage = gap.empty() ? Coverage::Full : Coverage::Partial;
        result.reason = gap;
      }
      const KernelView view{
          kernel, launch, exploration, options.target, options.thresholds, hints, options.isTargetAssumed};
      const auto warnings = [&] {
        return llvm::count_if(result.findings,
                              [](const Finding &finding) { return finding.severity == Severity::Warning; });
      };
      const bool wasClean = warnings() == 0;
      runChecks(view, result);
      if (options.listTraces)
        result.traces += options.listTraces(view);
      if (!result.fitness || !result.fitness->sectorEfficiency || (wasClean && warnings() > 0))
        result.fitness = fitnessOf(view, result.findings);
    }
  }

  std::vector<Variant> variantsThatRun(const FunctionDecl &function, const KernelView &view) {
    std::vector<Variant> variants{{&view.kernel, view.launch}};
    for (const FunctionDecl *kernel : index.kernels()) {
      if (kernel->isDependentContext() || (isKernel(function) && kernel->getLocation() != function.getLocation()))
        continue;
      options.instantiate(*kernel);
      if (!Reach(*kernel).holdsTextOf(function))
        continue;
      for (const Launch *launch : reader.launchesOf(*kernel))
        variants.push_back({kernel, launch});
      for (const Launch &launch : foreignLaunchesOf(*kernel))
        variants.push_back({kernel, &launch});
      if (!hasLaunch(*kernel))
        variants.push_back({kernel, nullptr});
    }
    return variants;
  }

  void runChecks(const KernelView &view, KernelResult &result) {
    const Surroundings surroundings{[&](const FunctionDecl &function) { return variantsThatRun(function, view); },
                                    options.disabled};
    for (const Check &check : allChecks())
      for (Finding &finding : check.onKernel ? check.onKernel(view) : std::vector<Finding>()) {
        finding.check = check.id;
        for (const auto fix : check.fixes)
          finding.fix = finding.fix ? finding.fix : fix(view, finding, surroundings);
        if (options.designExperiment)
          finding.experiment = options.designExperiment(view, finding);
        result.findings.push_back(std::move(finding));
      }
  }

  ASTContext &ast;
  const ParseErrors &errors;
  const AnalysisOptions &options;
  const UnitIndex index;
  LaunchReader reader;
  /// Spent on the current kernel.
  uint64_t steps = 0;
};

} // namespace

Analysis analyse(ASTContext &ast, const ParseErrors &errors, const AnalysisOptions &options) {
  return UnitAnalyser(ast, errors, options).run();
}

} // namespace warplint

#include "checks/analysis/KernelAnalyser.h"

#include "checks/analysis/KernelChecks.h"
#include "checks/analysis/OpenSizes.h"
#include "checks/analysis/UnknownTypes.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/finding/Severity.h"
#include "checks/instances/Instances.h"
#include "checks/program/Offload.h"
#include "checks/report/Fitness.h"
#include "checks/report/Hovers.h"
#include "checks/report/Listing.h"

namespace warplint {
using namespace clang;
namespace {

using Basis = KernelResult::Basis;
using Coverage = KernelResult::Coverage;

constexpr size_t kMostLaunchesOfAnInstance = 16;

/// No further instance of a template is started after this many steps.
constexpr uint64_t kStepsForInstances = 300'000;
/// About what it takes to read one term of a launch from the host's code, and to find sizes for it.
constexpr uint64_t kStepsOfTerm = 32;

/// Neighbours in a dispatch tend to be alike, so the last comes first, then the first, the middle one, and so on.
std::vector<const FunctionDecl *> farthestFirst(llvm::ArrayRef<const FunctionDecl *> instances) {
  llvm::SetVector<const FunctionDecl *> ordered;
  ordered.insert_range(instances.take_back());
  for (size_t stride = std::bit_ceil(instances.size()); stride > 0; stride /= 2)
    for (size_t at = 0; at < instances.size(); at += stride)
      ordered.insert(instances[at]);
  // The steps may run out, so those that a program runs go first.
  std::vector<const FunctionDecl *> turns, last;
  for (const FunctionDecl *instance : ordered)
    (isForGradientTests(*instance) ? last : turns).push_back(instance);
  llvm::append_range(turns, last);
  return turns;
}

/// Whether another file may launch it. A template that only a source file declares has instances for others only where
/// they are explicit.
bool isExported(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances) {
  const auto isImplicit = [](const FunctionDecl *instance) {
    return instance->getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  };
  return pattern.isExternallyVisible() && !isOffload(pattern) &&
         ((instances.empty() && !pattern.isDependentContext()) || !llvm::all_of(instances, isImplicit) ||
          !pattern.getASTContext().getSourceManager().isInMainFile(pattern.getFirstDecl()->getLocation()));
}

bool hasWarning(llvm::ArrayRef<Finding> findings) {
  return llvm::any_of(findings, [](const Finding &finding) { return finding.severity == Severity::Warning; });
}

Gap errorGap(const std::optional<ParseErrors::Damage> &damage, std::string message) {
  return {.message = std::move(message),
          .kind = Gap::Kind::CompileError,
          .mayLackLibrary = !damage || damage->mayLackLibrary};
}

Gap gapOf(const Exploration &exploration, const std::optional<ParseErrors::Damage> &damage, bool hasUnknownTypes) {
  if (damage)
    return errorGap(damage, "a part of it did not compile: " + damage->message);
  if (hasUnknownTypes && hasOpaqueAddress(exploration))
    return errorGap(damage, "an address depends on what did not compile");
  return exploration.gap();
}

/// The warnings of a run in which the sizes that are likely to be small are large, each with that condition.
std::vector<Finding> notesForLargeSizes(std::vector<Finding> findings, const Exploration &large, SizeLadder &ladder,
                                        const AnalysisOptions &options) {
  std::erase_if(findings, [](const Finding &finding) { return finding.severity != Severity::Warning; });
  for (Finding &finding : findings) {
    ladder.restrictToLarge(finding, large.plainRuns().front().scenario);
    finding.severity = severityOf(finding, options.thresholds.speedup);
    if (options.plansValidation)
      finding.experiment = {
          .obstacle = "it rests on a size that is likely to be small; give that in the config, or record the program"};
  }
  return findings;
}

} // namespace

KernelAnalyser::KernelAnalyser(const WrittenKernel &kernel, UnitContext &context)
    : written(kernel), context(context),
      result{.name = isOffload(*kernel.pattern) ? kernelNameOf(*kernel.pattern)
                                                : kernel.pattern->getQualifiedNameAsString(),
             .place = placeOf(authorOf(*kernel.pattern).getLocation(), context.unit.ast),
             .coverage = Coverage::Skipped,
             .basis = Basis::LeftToOwner,
             .isExported = isExported(*kernel.pattern, kernel.instances)},
      options(context.options) {}

void KernelAnalyser::runFromSource() {
  const auto &[pattern, instances] = written;
  const auto hasLaunch = [&](const FunctionDecl *instance) { return context.hasLaunch(*instance); };
  const bool isLaunched = llvm::any_of(instances, hasLaunch),
             isInstantiated = pattern->isDependentContext() && !instances.empty();
  if (!isLaunched && !isInstantiated && !llvm::is_contained(options.owned, result.place.file))
    return;
  result.basis = isLaunched ? Basis::Launched : instances.empty() ? Basis::Guessed : Basis::Unlaunched;
  // Explicit instances that nothing here launches add little to one that is launched, and guess its block.
  for (const FunctionDecl *instance : farthestFirst(instances))
    if (!isLaunched || hasLaunch(instance))
      runInstance(*instance, [&] { return context.launchesOf(*instance); });
  if (!instances.empty())
    return;
  const GuessedInstances guessed = guessInstances(*pattern, context.unit);
  result.gap = guessed.failure;
  if (!guessed.instances.empty())
    explore(guessed.instances, distinctAmong(context.launchesOf(*pattern)));
  for (Finding &finding : result.findings)
    finding.notes.push_back(
        {result.place, "nothing here instantiates the template; assumed `" + finding.kernel + "` and its like"});
}

void KernelAnalyser::runInstance(const FunctionDecl &instance,
                                 llvm::function_ref<std::vector<const Launch *>()> launches) {
  if (steps > kStepsForInstances && !options.isThorough) {
    ++result.instancesLeft;
    return;
  }
  defineInstance(instance, context.unit);
  const std::vector<const Launch *> distinct = distinctAmong(launches());
  for (const Launch *launch : distinct)
    steps += launch->recorded ? 0 : kStepsOfTerm * launch->terms.size();
  explore(&instance, distinct);
}

std::vector<const Launch *> KernelAnalyser::distinctAmong(llvm::ArrayRef<const Launch *> launches) {
  std::vector<const Launch *> distinct;
  for (const Launch *launch : launches) {
    hasUnreadLaunches |= launch->hasUnreadWays;
    if (const auto alike = llvm::find_if(distinct, [&](const Launch *known) { return known->isLike(*launch); });
        alike != distinct.end()) {
      if ((*alike)->place != launch->place)
        alikeLaunches[(*alike)->place].insert(launch->place);
      continue;
    }
    if (distinct.size() < kMostLaunchesOfAnInstance || options.isThorough)
      distinct.push_back(launch);
    else
      hasUnreadLaunches = true;
  }
  return distinct;
}

void KernelAnalyser::explore(llvm::ArrayRef<const FunctionDecl *> instances, std::vector<const Launch *> launches) {
  const FunctionDecl &kernel = *instances.front();
  const std::optional<ParseErrors::Damage> damage = context.unit.errors.damageTo(authorOf(kernel));
  const bool lacksSize = options.hasUnknownTypes && kernel.getBody() && keepsUnknownTypeInMemory(kernel);
  if (lacksSize || kernel.isInvalidDecl() || !kernel.getBody() || (damage && !damage->recovered)) {
    if (result.coverage == Coverage::Skipped)
      result.gap = errorGap(damage, lacksSize ? "its addresses need the size of a type that did not compile"
                                              : "it did not compile" + (damage ? ": " + damage->message : ""));
    return;
  }
  if (launches.empty())
    launches.push_back(nullptr);
  std::vector<KernelEntry> entries;
  for (const FunctionDecl *instance : instances)
    entries.push_back(context.entryOf(*instance));
  KernelHints hints = context.hintsFor(kernel);
  hints.block = hints.block ? hints.block : entries.front().requiredBlock;
  Target target = options.target;
  if (target.isIntel()) {
    target.warpSize = requiredSubGroupOf(kernel).value_or(target.warpSize);
    target.rates = ratesOf(target);
  }
  for (const Launch *launch : launches) {
    const auto viewOf = [&](const Exploration &exploration) {
      steps += exploration.stepsTaken();
      reached.add(kernel, exploration);
      return KernelView{kernel, launch, exploration, target, options.thresholds, hints, options.isTargetAssumed};
    };
    const auto exploreWith = [&](const Pins &sizes) {
      return std::make_unique<const Exploration>(Subject{entries, launch, hints, options.fallbackBlock, sizes}, target,
                                                 context.unit.errors);
    };
    const auto findingsWith = [&](const Pins &sizes) {
      return findingsOf(
          {kernel, launch, *exploreWith(sizes), target, options.thresholds, hints, options.isTargetAssumed});
    };
    const auto large = exploreWith({});
    const Pins small = smallSizesOf(*large, launch);
    const auto usual = small.empty() ? nullptr : exploreWith(small);
    SizeLadder ladder(small, findingsWith);
    const Exploration &likely = usual ? *usual : *large;
    noteGap(kernel, gapOf(likely, damage, options.hasUnknownTypes));
    judge(viewOf(likely), ladder);
    if (usual)
      llvm::append_range(result.findings, notesForLargeSizes(findingsOf(viewOf(*large)), *large, ladder, options));
  }
}

void KernelAnalyser::judge(const KernelView &view, SizeLadder &ladder) {
  const bool wasClean = !hasWarning(result.findings);
  const bool isTuning = options.editSearch == EditSearch::Candidates;
  if (isTuning && view.launch && view.launch->recorded)
    candidates.addLaunch(view, context, search, result);
  std::vector<Diagnosis> findings = isTuning ? std::vector<Diagnosis>() : runChecks(view, context, search);
  dispatch.add(view, findings, result.findings.size());
  for (Diagnosis &finding : findings) {
    if (finding.severity == Severity::Warning && bounded.insert({finding.check, finding.place}).second)
      ladder.noteLeastSize(finding, view.exploration);
    result.findings.push_back(std::move(finding));
  }
  if (options.wantsHovers && result.hovers.empty())
    result.hovers = hoversOf(view);
  if (!options.tracedKernels.empty() && matchesAny(options.tracedKernels, namesOf(view.kernel)))
    result.traces += listTraces(view, options.tracesAllWarps);
  if (!result.fitness || !result.fitness->sectorEfficiency || (wasClean && hasWarning(result.findings)))
    result.fitness = fitnessOf(view, result.findings, options.timesKernels);
  if (const std::optional<TimedLaunch> timed = timedLaunchOf(view, context.index))
    context.timed.push_back(*timed);
}

/// The first gap in a kernel that was run is the one that is named.
void KernelAnalyser::noteGap(const FunctionDecl &kernel, const Gap &gap) {
  if (result.coverage == Coverage::Skipped || (!gap.empty() && result.coverage == Coverage::Full)) {
    result.coverage = gap.empty() ? Coverage::Full : Coverage::Partial;
    result.gap = gap;
  }
  if (gap.empty())
    return;
  std::vector<std::string> &missing = context.result.missingFunctions;
  for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
    if (!function->isDefined() && function->getIdentifier() && isUserCode(function->getLocation(), context.unit.ast) &&
        !llvm::is_contained(missing, function->getName()))
      missing.push_back(function->getName().str());
}

KernelResult KernelAnalyser::finish() {
  dispatch.spareOddArms(result.findings);
  for (Finding &finding : result.findings)
    if (const auto alike = alikeLaunches.find(finding.place); alike != alikeLaunches.end())
      llvm::append_range(finding.also, alike->second);
  mergeFindings(result.findings);
  // It may be the guess that made the code's type `float`, or its block small. Of a guessed size, only that it is more
  // than a few is likely.
  for (Finding &finding : result.findings)
    if ((finding.check == CheckId::DoublePrecision && (options.hasAssumedMacros || result.basis == Basis::Guessed)) ||
        (finding.check == CheckId::LowOccupancy && result.basis == Basis::Guessed) ||
        (options.hasAssumedSizes && finding.check != CheckId::UncoalescedAccess &&
         finding.check != CheckId::ContendedAtomic))
      finding.caveat = Caveat::Unsure;
  if (result.coverage == Coverage::Full) {
    result.gap = {hasUnreadLaunches ? "it has more launches than are tried without --thorough" : reached.gap()};
    result.coverage = result.gap.empty() ? Coverage::Full : Coverage::Partial;
  }
  return std::move(result);
}

} // namespace warplint

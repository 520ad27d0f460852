#include "checks/Analysis.h"

#include "checks/Fitness.h"
#include "checks/Hovers.h"
#include "checks/KernelChecks.h"
#include "checks/Registry.h"
#include "checks/Slivers.h"
#include "checks/UnknownTypes.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/launch/LaunchReader.h"
#include "checks/launch/Offload.h"

namespace warplint {
using namespace clang;
namespace {

using Basis = KernelResult::Basis;
using Coverage = KernelResult::Coverage;

constexpr size_t kMostLaunchesOfAnInstance = 16, kTrialsOfAUnit = 12;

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

/// Whether another file may launch it. A template that only a source file declares has instances for others only where
/// they are explicit.
bool isExported(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances) {
  const auto isImplicit = [](const FunctionDecl *instance) {
    return instance->getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  };
  return pattern.isExternallyVisible() && !isOffload(pattern) &&
         (instances.empty() || !llvm::all_of(instances, isImplicit) ||
          !pattern.getASTContext().getSourceManager().isInMainFile(pattern.getFirstDecl()->getLocation()));
}

class UnitAnalyser {
public:
  UnitAnalyser(ASTContext &ast, const ParseErrors &errors, const AnalysisOptions &options)
      : ast(ast), errors(errors), options(options), index(ast), reader(index) {
    for (const RecordedLaunch &launch : options.recorded) {
      KernelName name(launch.kernel);
      recorded[name.qualified].emplace_back(&launch, name);
    }
  }

  Analysis run() {
    llvm::MapVector<const FunctionDecl *, std::vector<const FunctionDecl *>> instancesByPattern;
    std::map<SourceLocation, const FunctionDecl *> authors;
    for (const FunctionDecl *kernel : index.kernels()) {
      if (isOffload(*kernel))
        options.instantiate(*kernel);
      const FunctionDecl &author = authorOf(*kernel);
      if (isOffload(author)) {
        analysis.result.kernels.push_back({.name = "lambda",
                                           .place = placeOf(functorOf(author)->getLocation(), ast),
                                           .coverage = Coverage::Skipped,
                                           .reason = "it did not compile with the arguments that its launch gives it"});
        continue;
      }
      // A lambda in a template has no pattern, but its instances share their place.
      const FunctionDecl *pattern = &author == kernel ? kernel->getTemplateInstantiationPattern()
                                                      : authors.try_emplace(author.getLocation(), kernel).first->second;
      std::vector<const FunctionDecl *> &instances = instancesByPattern[pattern ? pattern : kernel];
      if (!kernel->isDependentContext())
        instances.push_back(kernel);
    }
    std::vector<Work> done;
    std::vector<TimedLaunch> timed;
    for (const auto &[pattern, instances] : instancesByPattern) {
      work = {.pattern = pattern};
      analyseKernel(*pattern, instances);
      llvm::append_range(timed, work.record.timed);
      done.push_back(std::move(work));
    }
    for (Work &own : done) {
      for (Finding &finding : own.record.result.findings)
        if (!own.isRecalled)
          spareSliver(finding, timed);
      analysis.readsWholeUnit |= own.record.readsWholeUnit;
      analysis.hasReadWholeUnit |= own.record.readsWholeUnit && !own.isRecalled;
      if (own.canBeKept)
        options.memo->keep(*own.pattern, own.instances, own.record, own.explored);
      analysis.result.kernels.push_back(std::move(own.record.result));
    }
    const HostView host{
        ast, index, options.target, options.thresholds, options.designExperiment != nullptr, [&](const CallExpr &call) {
          return workloadOf(call);
        }};
    analysis.result.libraryCalls = fitnessOfLibraryCalls(host);
    for (const Check &check : allChecks())
      if (check.onHost)
        for (Finding &finding : check.onHost(host)) {
          finding.check = check.id;
          analysis.result.hostFindings.push_back(std::move(finding));
        }
    analysis.foreignLaunches = std::move(reader.foreign);
    analysis.kernels = index.kernels();
    return std::move(analysis);
  }

private:
  /// On one kernel.
  struct Work {
    const FunctionDecl *pattern = nullptr;
    KernelRecord record;
    /// The names of those that could be run.
    std::string instances;
    std::vector<const FunctionDecl *> explored;
    uint64_t steps = 0;
    bool missesFunctions = false, isRecalled = false, canBeKept = false;
  };

  auto foreignLaunchesOf(const FunctionDecl &kernel) const {
    return llvm::make_filter_range(options.foreignLaunches, [&kernel](const Launch &launch) {
      return launch.kernel == linkName(kernel) || launch.kernel == plainName(kernel);
    });
  }

  KernelEntry entryOf(const FunctionDecl &kernel) const { return languageOf(kernel, options.language).entryOf(kernel); }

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

  /// Judges the kernel under the recorded launches of its name. Returns whether any fits.
  bool analyseRecorded(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances,
                       KernelResult &result) {
    std::string written = displayName(pattern);
    const auto found =
        recorded.find(pattern.isExternC() ? plainName(pattern).str() : written.substr(0, written.find('<')));
    if (found == recorded.end() || pattern.isInvalidDecl())
      return false;
    std::map<std::string, size_t> rows;
    for (const auto &[entry, name] : found->second) {
      const auto *known = llvm::find_if(
          instances, [&](const FunctionDecl *instance) { return KernelName(symbolOf(*instance)) == name; });
      const FunctionDecl *instance = known != instances.end()       ? *known
                                     : pattern.isDependentContext() ? options.nameInstance(pattern, name.arguments)
                                                                    : nullptr;
      if (!instance)
        continue;
      options.instantiate(*instance);
      llvm::Expected<Launch> launch = launchOf(*entry, entryOf(*instance), launchesOf(*instance));
      if (!launch) {
        analysis.result.staleLaunches.push_back(
            {{"", entry->line},
             "this launch of `" + written + "` is stale, and is left out: " + llvm::toString(launch.takeError())});
        continue;
      }
      analysis.result.matchedLines.push_back(entry->line);
      if (Launch &kept = commonest.try_emplace({instance, launch->place}, *launch).first->second;
          kept.recorded->count < entry->tally.count)
        kept = *launch;
      result.basis = Basis::Recorded;
      result.fitness.reset();
      explore({instance}, {&*launch}, result);
      if (!result.fitness)
        continue;
      if (const auto [row, isNew] = rows.try_emplace(entry->kernel, result.instances.size()); isNew)
        result.instances.push_back(*result.fitness);
      else
        addLaunch(result.instances[row->second], *result.fitness);
    }
    mergeFindings(result.findings);
    return result.basis == Basis::Recorded;
  }

  /// Explores the launch again, since few are ever asked about.
  std::optional<Workload> workloadOf(const CallExpr &call) {
    const FunctionDecl *named = isa<CUDAKernelCallExpr>(call) ? call.getDirectCallee() : kernelBehind(call);
    const FunctionDecl *kernel = named ? definitionOf(*named) : nullptr;
    if (kernel)
      options.instantiate(*kernel);
    if (!kernel || !kernel->getBody() || kernel->isInvalidDecl() || errors.damageTo(*kernel) ||
        (!isOffload(*kernel) && call.getNumArgs() != kernel->getNumParams()))
      return std::nullopt;
    const std::vector<const Launch *> written = reader.launchesOf(*kernel);
    const auto here =
        llvm::find_if(written, [&](const Launch *launch) { return launch->place == placeOf(call.getBeginLoc(), ast); });
    if (here == written.end())
      return std::nullopt;
    const auto found = commonest.find({kernel, (*here)->place});
    const Launch *launch = found != commonest.end() ? &found->second : *here;
    const KernelHints hints = options.hintsFor(*kernel);
    const Exploration exploration({{entryOf(*kernel)}, launch, hints, options.fallbackBlock}, options.target, errors);
    return Workload::of(
        {*kernel, launch, exploration, options.target, options.thresholds, hints, options.isTargetAssumed});
  }

  bool recall(llvm::ArrayRef<const FunctionDecl *> instances) {
    for (const FunctionDecl *instance : instances)
      work.instances += linkName(*instance) + "\n";
    std::optional<KernelRecord> record = options.memo->recall(*work.pattern, work.instances, [&](unsigned left) {
      std::vector<Launch> launches;
      for (const FunctionDecl *instance : instances.empty() ? llvm::ArrayRef(work.pattern) : instances.drop_back(left))
        llvm::append_range(launches, llvm::make_pointee_range(launchesOf(*instance)));
      return launches;
    });
    if (record) {
      work.record = std::move(*record);
      trialsLeft -= std::min(trialsLeft, work.record.trials);
    }
    return work.isRecalled = record.has_value();
  }

  void analyseKernel(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances) {
    KernelResult &result = work.record.result;
    result = {.name = isOffload(pattern) ? kernelNameOf(pattern) : pattern.getQualifiedNameAsString(),
              .place = placeOf(authorOf(pattern).getLocation(), ast),
              .coverage = Coverage::Skipped,
              .basis = Basis::LeftToOwner,
              .isExported = isExported(pattern, instances)};
    if (analyseRecorded(pattern, instances, result))
      return;
    const bool isLaunched = llvm::any_of(instances, [&](const FunctionDecl *instance) { return hasLaunch(*instance); });
    const bool isInstantiated = pattern.isDependentContext() && !instances.empty();
    if (!isLaunched && !isInstantiated && !options.owns(result.place.file))
      return;

    result.basis = isLaunched ? Basis::Launched : instances.empty() ? Basis::Guessed : Basis::Unlaunched;
    std::vector<const FunctionDecl *> ordered = farthestFirst(instances);
    // Explicit instances that nothing here launches add little to one that is launched, and guess its block.
    std::erase_if(ordered, [&](const FunctionDecl *instance) { return isLaunched && !hasLaunch(*instance); });
    const bool isRemembered = options.memo && !isOffload(pattern);
    if (isRemembered && recall(ordered))
      return;
    const size_t errorsBefore = errors.all().size(), trialsBefore = trialsLeft;
    for (const FunctionDecl *instance : ordered) {
      if (work.steps > kStepsForInstances && !options.isThorough) {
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
      for (Finding &finding : result.findings)
        finding.notes.push_back(
            {result.place, "nothing here instantiates the template; assumed `" + finding.kernel + "` and its like"});
    }
    mergeFindings(result.findings);
    work.record.trials = trialsBefore - trialsLeft;
    // Errors and missing functions decide what is parsed next, and a record does not hold them.
    work.canBeKept = isRemembered && result.coverage != Coverage::Skipped && !work.missesFunctions &&
                     errors.all().size() == errorsBefore;
  }

  void explore(const std::vector<const FunctionDecl *> &instances, std::vector<const Launch *> given,
               KernelResult &result) {
    const FunctionDecl &kernel = *instances.front();
    const std::optional<ParseErrors::Damage> damage = errors.damageTo(authorOf(kernel));
    if (options.hasUnknownTypes && kernel.getBody() && keepsUnknownTypeInMemory(kernel)) {
      if (result.coverage == Coverage::Skipped)
        result.reason = "its addresses need the size of a type that did not compile";
      return;
    }
    if (kernel.isInvalidDecl() || !kernel.getBody() || (damage && !damage->recovered)) {
      if (result.coverage == Coverage::Skipped)
        result.reason = "it did not compile" + (damage ? ": " + damage->message : "");
      return;
    }
    llvm::append_range(work.explored, instances);
    llvm::append_range(work.record.launches, llvm::make_pointee_range(given));
    if (given.empty())
      given.push_back(nullptr);
    KernelHints hints = options.hintsFor(kernel);
    std::vector<KernelEntry> entries;
    entries.reserve(instances.size());
    for (const FunctionDecl *instance : instances)
      entries.push_back(entryOf(*instance));
    hints.block = hints.block ? hints.block : entries.front().requiredBlock;
    for (const Launch *launch : given) {
      const Exploration exploration({entries, launch, hints, options.fallbackBlock}, options.target, errors);
      work.steps += exploration.stepsTaken();
      noteCoverage(kernel, damage, exploration, result);
      const KernelView view{
          kernel, launch, exploration, options.target, options.thresholds, hints, options.isTargetAssumed};
      const auto warnings = [&] {
        return llvm::count_if(result.findings,
                              [](const Finding &finding) { return finding.severity == Severity::Warning; });
      };
      const bool wasClean = warnings() == 0;
      runChecks(view,
                {[&](const FunctionDecl &function) { return variantsThatRun(authorOf(function), view); },
                 options.disabled, options.userFiles, index, errors, options.reparse, options.recorded},
                options, work.record, trialsLeft);
      if (options.wantsHovers && result.hovers.empty())
        result.hovers = hoversOf(view);
      if (options.listTraces)
        result.traces += options.listTraces(view);
      if (!result.fitness || !result.fitness->sectorEfficiency || (wasClean && warnings() > 0))
        result.fitness = fitnessOf(view, result.findings, options.timesKernels);
      if (const std::optional<TimedLaunch> timed = timedLaunchOf(view))
        work.record.timed.push_back(*timed);
    }
  }

  void noteCoverage(const FunctionDecl &kernel, const std::optional<ParseErrors::Damage> &damage,
                    const Exploration &exploration, KernelResult &result) {
    const std::string gap = damage ? "a part of it did not compile: " + damage->message
                            : options.hasUnknownTypes && hasOpaqueAddress(exploration)
                                ? "an address depends on what did not compile"
                                : exploration.gap();
    if (!gap.empty())
      noteMissingFunctions(kernel);
    if (result.coverage == Coverage::Skipped || (!gap.empty() && result.coverage == Coverage::Full)) {
      result.coverage = gap.empty() ? Coverage::Full : Coverage::Partial;
      result.reason = gap;
    }
  }

  void noteMissingFunctions(const FunctionDecl &kernel) {
    std::vector<std::string> &names = analysis.result.missingFunctions;
    for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
      if (!function->isDefined() && function->getIdentifier() && isUserCode(function->getLocation(), ast)) {
        work.missesFunctions = true;
        if (!llvm::is_contained(names, function->getName()))
          names.push_back(function->getName().str());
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

  ASTContext &ast;
  const ParseErrors &errors;
  const AnalysisOptions &options;
  const UnitIndex index;
  LaunchReader reader;
  /// By the kernel's qualified name.
  std::map<std::string, std::vector<std::pair<const RecordedLaunch *, KernelName>>> recorded;
  /// Of the recorded launches that each of the source's stands for, the one that is made most often.
  std::map<std::pair<const FunctionDecl *, Place>, Launch> commonest;
  Analysis analysis;
  Work work;
  size_t trialsLeft = options.triesEveryFix ? SIZE_MAX : kTrialsOfAUnit;
};

} // namespace

Analysis analyse(ASTContext &ast, const ParseErrors &errors, const AnalysisOptions &options) {
  return UnitAnalyser(ast, errors, options).run();
}

} // namespace warplint

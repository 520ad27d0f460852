#include "checks/Analysis.h"

#include "checks/Coverage.h"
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
#include "checks/launch/RecordedEntry.h"
#include "checks/launch/TextHashes.h"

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
      : ast(ast), errors(errors), options(options), index(ast),
        reader(index, /*hashesText=*/!options.recorded.empty(), options.isThorough) {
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
    const size_t first = analysis.result.kernels.size();
    for (const auto &[pattern, instances] : instancesByPattern) {
      work = {};
      analyseKernel(*pattern, instances, analysis.result.kernels.emplace_back());
    }
    for (KernelResult &kernel : llvm::drop_begin(analysis.result.kernels, first))
      for (Finding &finding : kernel.findings)
        spareSliver(finding, timed);
    if (options.onlyMatchesLaunches) {
      analysis.foreignLaunches = std::move(reader.foreign);
      return std::move(analysis);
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
    uint64_t steps = 0;
    Reached reach;
    bool hasUnreadLaunches = false;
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

  std::vector<const Launch *> allLaunchesOf(const FunctionDecl &kernel) {
    std::vector<const Launch *> all = reader.launchesOf(kernel);
    llvm::append_range(all, llvm::make_pointer_range(foreignLaunchesOf(kernel)));
    return all;
  }

  /// Those that the model can tell apart, up to a limit.
  std::vector<const Launch *> distinctAmong(llvm::ArrayRef<const Launch *> launches) {
    std::vector<const Launch *> distinct;
    for (const Launch *launch : launches) {
      work.hasUnreadLaunches |= launch->hasUnreadWays;
      if (llvm::any_of(distinct, [&](const Launch *known) { return known->isLike(*launch); }))
        continue;
      if (distinct.size() < kMostLaunchesOfAnInstance || options.isThorough)
        distinct.push_back(launch);
      else
        work.hasUnreadLaunches = true;
    }
    return distinct;
  }
  std::vector<const Launch *> launchesOf(const FunctionDecl &kernel) { return distinctAmong(allLaunchesOf(kernel)); }

  const FunctionDecl *instanceNamed(const KernelName &name, const FunctionDecl &pattern,
                                    llvm::ArrayRef<const FunctionDecl *> instances) const {
    std::vector<const FunctionDecl *> alike;
    for (const FunctionDecl *instance : instances)
      if (const KernelName own(symbolOf(*instance)); own == name)
        return instance;
      else if (own.mayBe(name))
        alike.push_back(instance);
    return alike.size() == 1                               ? alike.front()
           : alike.empty() && pattern.isDependentContext() ? options.nameInstance(pattern, name.arguments)
                                                           : nullptr;
  }

  /// Judges the kernel under the recorded launches of its name, and under those of the source that they do not stand
  /// for. Returns whether any entry fits.
  bool analyseRecorded(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances,
                       KernelResult &result) {
    std::string written = displayName(pattern);
    const auto found =
        recorded.find(pattern.isExternC() ? plainName(pattern).str() : written.substr(0, written.find('<')));
    if (found == recorded.end() || pattern.isInvalidDecl())
      return false;
    std::set<std::string> hashes;
    for (const FunctionDecl *instance : instances)
      for (const Launch *launch : allLaunchesOf(*instance))
        hashes.insert(launch->textHash);
    const auto remark = [&](const RecordedLaunch &entry, StringRef text) {
      analysis.result.staleLaunches.push_back({{"", entry.line}, ("this launch of `" + written + "` " + text).str()});
    };
    std::vector<const FunctionDecl *> named;
    for (const auto &[entry, name] : found->second)
      named.push_back(instanceNamed(name, pattern, instances));
    const bool isOtherLaunched = !hashes.empty() && llvm::none_of(named, [&](const FunctionDecl *instance) {
      return instance && hasLaunch(*instance);
    });

    std::map<std::string, size_t> rows;
    // The entries that were used, by instance and by the place of their launch.
    std::set<std::pair<const FunctionDecl *, Place>> covered;
    llvm::DenseSet<const FunctionDecl *> doubted;
    const RecordedLaunch *matched = nullptr;
    for (const auto &[entry, instance] : llvm::zip(llvm::make_first_range(found->second), named)) {
      if (!instance)
        continue;
      options.instantiate(*instance);
      const Reconciled now =
          reconcile(*entry, entryOf(*instance), allLaunchesOf(*instance), isOtherLaunched, options.target);
      for (const std::string &text : now.remarks)
        remark(*entry, text);
      if (isOtherLaunched && now.doubtsLaunches) {
        remark(*entry, "is of an instance that the source does not launch, so both are judged; record again, or give "
                       "the macros that the program was built with");
        doubted.insert_range(instances);
      } else if (now.doubtsLaunches) {
        doubted.insert(instance);
      }
      if (!now.launch)
        continue;
      matched = entry;
      analysis.result.matchedLines.push_back({entry->line, hashOfKernel(*instance), {hashes.begin(), hashes.end()}});
      result.basis = Basis::Recorded;
      if (options.onlyMatchesLaunches)
        continue;
      covered.emplace(instance, now.launch->place);
      if (Launch &kept = commonest.try_emplace({instance, now.launch->place}, *now.launch).first->second;
          kept.recorded->count < entry->tally.count)
        kept = *now.launch;
      result.fitness.reset();
      explore({instance}, {&*now.launch}, result);
      if (!result.fitness)
        continue;
      if (const auto [row, isNew] = rows.try_emplace(entry->kernel, result.instances.size()); isNew)
        result.instances.push_back(*result.fitness);
      else
        addLaunch(result.instances[row->second], *result.fitness);
    }
    if (!matched || options.onlyMatchesLaunches)
      return matched;
    bool hasNewLaunch = false;
    for (const FunctionDecl *instance : instances) {
      std::vector<const Launch *> unrecorded = allLaunchesOf(*instance);
      std::erase_if(unrecorded, [&](const Launch *launch) {
        return !doubted.contains(instance) &&
               (!isNewSince(*matched, *launch) || covered.contains({instance, launch->place}));
      });
      hasNewLaunch |= !unrecorded.empty() && !doubted.contains(instance);
      if (!unrecorded.empty() && mayRunInstance(*instance, result))
        explore({instance}, distinctAmong(unrecorded), result);
    }
    if (hasNewLaunch)
      remark(*matched,
             "was recorded before another was written or edited, which is judged from the source; record again");
    finish(result);
    return true;
  }

  /// Gives it its body, unless the kernel has had its share of steps.
  bool mayRunInstance(const FunctionDecl &instance, KernelResult &result) {
    const bool isSpent = work.steps > kStepsForInstances && !options.isThorough;
    if (isSpent)
      ++result.instancesLeft;
    else
      options.instantiate(instance);
    return !isSpent;
  }

  void finish(KernelResult &result) const {
    mergeFindings(result.findings);
    if (result.coverage != Coverage::Full)
      return;
    result.reason =
        work.hasUnreadLaunches ? "it has more launches than are tried without --thorough" : work.reach.gap();
    result.coverage = result.reason.empty() ? Coverage::Full : Coverage::Partial;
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

  void analyseKernel(const FunctionDecl &pattern, llvm::ArrayRef<const FunctionDecl *> instances,
                     KernelResult &result) {
    result = {.name = isOffload(pattern) ? kernelNameOf(pattern) : pattern.getQualifiedNameAsString(),
              .place = placeOf(authorOf(pattern).getLocation(), ast),
              .coverage = Coverage::Skipped,
              .basis = Basis::LeftToOwner,
              .isExported = isExported(pattern, instances)};
    if (analyseRecorded(pattern, instances, result) || options.onlyMatchesLaunches)
      return;
    const bool isLaunched = llvm::any_of(instances, [&](const FunctionDecl *instance) { return hasLaunch(*instance); });
    const bool isInstantiated = pattern.isDependentContext() && !instances.empty();
    if (!isLaunched && !isInstantiated && !options.owns(result.place.file))
      return;

    result.basis = isLaunched ? Basis::Launched : instances.empty() ? Basis::Guessed : Basis::Unlaunched;
    std::vector<const FunctionDecl *> ordered = farthestFirst(instances);
    // Explicit instances that nothing here launches add little to one that is launched, and guess its block.
    std::erase_if(ordered, [&](const FunctionDecl *instance) { return isLaunched && !hasLaunch(*instance); });
    for (const FunctionDecl *instance : ordered) {
      if (mayRunInstance(*instance, result))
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
    finish(result);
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
    if (given.empty())
      given.push_back(nullptr);
    KernelHints hints = options.hintsFor(kernel);
    std::vector<KernelEntry> entries;
    entries.reserve(instances.size());
    for (const FunctionDecl *instance : instances)
      entries.push_back(entryOf(*instance));
    hints.block = hints.block ? hints.block : entries.front().requiredBlock;
    Target target = options.target;
    if (target.isIntel())
      target.warpSize = requiredSubGroupOf(kernel).value_or(target.warpSize);
    for (const Launch *launch : given) {
      const Exploration exploration({entries, launch, hints, options.fallbackBlock}, target, errors);
      work.steps += exploration.stepsTaken();
      noteCoverage(kernel, damage, exploration, result);
      work.reach.add(kernel, exploration);
      const KernelView view{kernel, launch, exploration, target, options.thresholds, hints, options.isTargetAssumed};
      const auto warnings = [&] {
        return llvm::count_if(result.findings,
                              [](const Finding &finding) { return finding.severity == Severity::Warning; });
      };
      const bool wasClean = warnings() == 0;
      runChecks(view,
                {[&](const FunctionDecl &function) { return variantsThatRun(authorOf(function), view); },
                 options.disabled, options.userFiles, index, errors, options.reparse, options.recorded,
                 options.definedMacros, options.mayBeBuiltForAmd},
                options, result.findings, trialsLeft);
      if (options.wantsHovers && result.hovers.empty())
        result.hovers = hoversOf(view);
      if (options.listTraces)
        result.traces += options.listTraces(view);
      if (!result.fitness || !result.fitness->sectorEfficiency || (wasClean && warnings() > 0))
        result.fitness = fitnessOf(view, result.findings, options.timesKernels);
      if (const std::optional<TimedLaunch> own = timedLaunchOf(view))
        timed.push_back(*own);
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
  std::vector<TimedLaunch> timed;
  size_t trialsLeft = options.triesEveryFix ? SIZE_MAX : kTrialsOfAUnit;
};

} // namespace

Analysis analyse(ASTContext &ast, const ParseErrors &errors, const AnalysisOptions &options) {
  return UnitAnalyser(ast, errors, options).run();
}

} // namespace warplint

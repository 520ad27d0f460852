#include "checks/analysis/UnitContext.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Mutations.h"
#include "checks/instances/Instances.h"
#include "checks/launch/Uploads.h"
#include "checks/program/Offload.h"

namespace warplint {
using namespace clang;

/// Each trial parses the unit again, which takes longer the more instances it names.
static size_t trialsOf(const UnitIndex &index) {
  constexpr size_t kMostTrials = 12, kInstancesOfAllTrials = 3000;
  return std::clamp<size_t>(kInstancesOfAllTrials / std::max<size_t>(index.kernels().size(), 1), 1, kMostTrials);
}

std::vector<std::string> namesOf(const FunctionDecl &kernel) {
  if (isOffload(kernel))
    return {kernelNameOf(kernel)};
  return {kernel.getNameAsString(), kernel.getQualifiedNameAsString(), displayName(kernel)};
}

UnitContext::UnitContext(ParsedUnit &unit, const AnalysisOptions &options, const Reparser &reparse)
    : unit(unit), options(options), index(unit.ast, unit.commandLine),
      reader(index, /*hashesText=*/!options.recorded.empty(), options.isThorough),
      trialsLeft(options.editSearch == EditSearch::Some ? trialsOf(index) : SIZE_MAX), reparse(reparse) {}

auto UnitContext::foreignLaunchesOf(const FunctionDecl &kernel) const {
  return llvm::make_filter_range(options.foreignLaunches, [&kernel](const Launch &launch) {
    return launch.kernel == linkName(kernel) || launch.kernel == plainName(kernel);
  });
}

KernelEntry UnitContext::entryOf(const FunctionDecl &kernel) const {
  return languageOf(kernel, options.language).entryOf(kernel);
}

KernelHints UnitContext::hintsFor(const FunctionDecl &kernel) {
  KernelHints hints = warplint::hintsFor(namesOf(kernel), options.hints);
  if (!uploads)
    uploads = uploadsOf(index);
  if (!uploads->empty())
    for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
      forEachStmt(function->getBody(), [&](const Stmt &stmt) {
        if (const VarDecl *variable = variableNamedBy(stmt); variable && variable->hasGlobalStorage())
          if (const auto upload = uploads->find(variable->getQualifiedNameAsString()); upload != uploads->end())
            hints.uploads.insert(*upload);
      });
  return hints;
}

bool UnitContext::hasLaunch(const FunctionDecl &kernel) const {
  return reader.launches(kernel) || !foreignLaunchesOf(kernel).empty();
}

std::vector<const Launch *> UnitContext::launchesOf(const FunctionDecl &kernel) {
  std::vector<const Launch *> all = reader.launchesOf(kernel);
  llvm::append_range(all, llvm::make_pointer_range(foreignLaunchesOf(kernel)));
  return all;
}

std::vector<Variant> UnitContext::variantsThatRun(const FunctionDecl &function, const KernelView &view) {
  std::vector<Variant> variants{{&view.kernel, view.launch}};
  for (const FunctionDecl *kernel : index.kernels()) {
    if (kernel->isDependentContext() || (isKernel(function) && kernel->getLocation() != function.getLocation()))
      continue;
    defineInstance(*kernel, unit);
    if (!Reach(*kernel).holdsTextOf(function))
      continue;
    for (const Launch *launch : launchesOf(*kernel))
      variants.push_back({kernel, launch});
    if (!hasLaunch(*kernel))
      variants.push_back({kernel, nullptr});
  }
  return variants;
}

Surroundings UnitContext::surroundingsOf(const KernelView &view) {
  Surroundings own = surroundings();
  own.variantsThatRun = [this, &view](const FunctionDecl &function) {
    return variantsThatRun(authorOf(function), view);
  };
  return own;
}

Surroundings UnitContext::surroundings() const {
  return {.disabled = unit.disabled,
          .userFiles = unit.userFiles,
          .index = index,
          .errors = unit.errors,
          .reparse = reparse,
          .recorded = options.recorded,
          .definedMacros = options.definedMacros,
          .mayBeBuiltForAmd = options.mayBeBuiltForAmd};
}

void UnitContext::noteRecorded(const FunctionDecl &kernel, const Launch &launch) {
  const auto countOf = [](const Launch &own) { return own.recorded.value_or(Tally{}).count; };
  if (Launch &kept = commonest.try_emplace({&kernel, launch.place}, launch).first->second;
      countOf(kept) < countOf(launch))
    kept = launch;
}

std::optional<Workload> UnitContext::workloadOf(const CallExpr &call) {
  const FunctionDecl *named = isa<CUDAKernelCallExpr>(call) ? call.getDirectCallee() : kernelBehind(call);
  const FunctionDecl *kernel = named ? definitionOf(*named) : nullptr;
  if (kernel)
    defineInstance(*kernel, unit);
  if (!kernel || !kernel->getBody() || kernel->isInvalidDecl() || unit.errors.damageTo(*kernel) ||
      (!isOffload(*kernel) && call.getNumArgs() != kernel->getNumParams()))
    return std::nullopt;
  const std::vector<const Launch *> written = reader.launchesOf(*kernel);
  const auto here = llvm::find_if(
      written, [&](const Launch *launch) { return launch->place == placeOf(call.getBeginLoc(), unit.ast); });
  if (here == written.end())
    return std::nullopt;
  const auto found = commonest.find({kernel, (*here)->place});
  const Launch *launch = found != commonest.end() ? &found->second : *here;
  const KernelHints hints = hintsFor(*kernel);
  const Exploration exploration({{entryOf(*kernel)}, launch, hints, options.fallbackBlock}, options.target,
                                unit.errors);
  return Workload::of(
      {*kernel, launch, exploration, options.target, options.thresholds, hints, options.isTargetAssumed});
}

} // namespace warplint

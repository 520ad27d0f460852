// Rewrites of a declaration or a launch, which leave the kernel's statements as they are.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Fixes.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Whether each pointer starts from a variable of its own.
bool areBuffersDistinct(const CallExpr &launch) {
  llvm::SmallPtrSet<const ValueDecl *, 8> buffers;
  return llvm::all_of(launch.arguments(), [&](const Expr *argument) {
    return !argument->getType()->isPointerType() || (baseOf(*argument) && buffers.insert(baseOf(*argument)).second);
  });
}

bool areBuffersDistinct(const Launch &recorded, const FunctionDecl &kernel) {
  std::set<std::optional<int64_t>> addresses;
  return llvm::all_of(llvm::zip(kernel.parameters(), recorded.arguments), [&](const auto &pair) {
    const auto &[parameter, scalars] = pair;
    return !parameter->getType()->isPointerType() ||
           addresses.insert(recorded.terms.constantValue(scalars.at(0))).second;
  });
}

} // namespace

std::optional<Proposal> restrictPointers(const KernelView &view, const Finding &finding,
                                         const Surroundings &surroundings) {
  if (finding.cause != Cause::Alias || finding.severity != Severity::Warning)
    return std::nullopt;
  const bool isRecorded = view.launch && view.launch->recorded;
  const auto launches = allLaunchesOf(view.kernel, surroundings);
  if ((isRecorded && !areBuffersDistinct(*view.launch, view.kernel)) ||
      (launches ? !llvm::all_of(*launches, [](const CallExpr *launch) { return areBuffersDistinct(*launch); })
                : !isRecorded))
    return std::nullopt;
  Editor editor(view.ast());
  for (const ParmVarDecl *parameter : view.kernel.parameters())
    if (parameter->getType()->isPointerType() && !parameter->getType().isRestrictQualified() &&
        !plainName(*parameter).empty())
      editor.wrap(parameter->getLocation(), "__restrict__ ", "");
  const std::optional<std::vector<Edit>> edits = editor.finish();
  return edits ? std::optional(
                     Proposal{.fix = {"mark the pointers `__restrict__`, which assumes that the buffers never overlap",
                                      false, *edits},
                              .isProved = true})
               : std::nullopt;
}

std::optional<Proposal> enlargeGrid(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  const Observations &run = view.exploration.plainRuns().front();
  const Loop *loop = gridStrideLoopOf(run);
  const auto factor = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(finding.factor)));
  if ((finding.cause != Cause::SmallGrid && finding.cause != Cause::FewWarps) ||
      finding.severity != Severity::Warning || !loop || loop->from.blockAxes() != 1 || factor < 2)
    return std::nullopt;
  Editor editor(view.ast());
  for (const CallSite &site : surroundings.index.hostCalls())
    if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(site.call);
        launch && launch->getConfig() && launch->getDirectCallee() &&
        placeOf(launch->getBeginLoc(), view.ast()) == finding.place)
      scaleGrid(*launch, factor, editor);
  const std::optional<std::vector<Edit>> edits = editor.finish();
  return edits ? std::optional(Proposal{
                     {llvm::formatv("launch {0} times the blocks, which changes the order of the work", factor), false,
                      *edits},
                     factor})
               : std::nullopt;
}

std::optional<Proposal> moveTableToGlobal(const KernelView &view, const Finding &finding, const Surroundings &) {
  if (finding.cause != Cause::ConstantTable || finding.severity != Severity::Warning)
    return std::nullopt;
  const VarDecl *table =
      view.region(view.exploration.witnessOf(finding.sites.front()).accesses.at(finding.sites.front()).region).variable;
  const auto *attribute = table ? table->getAttr<CUDAConstantAttr>() : nullptr;
  if (!attribute || llvm::range_size(table->redecls()) > 1 || table->hasExternalStorage())
    return std::nullopt;
  Editor editor(view.ast());
  const SourceRange word = view.ast().getSourceManager().getExpansionRange(attribute->getLocation()).getAsRange();
  if (editor.textOf(word) != "__constant__")
    return std::nullopt;
  editor.replace(word, "__device__");
  const std::optional<std::vector<Edit>> edits = editor.finish();
  return edits ? std::optional(Proposal{
                     .fix = {llvm::formatv("keep `{0}` in global memory, which may slow other kernels that read it",
                                           plainName(*table)),
                             false, *edits},
                     .isProved = true})
               : std::nullopt;
}

} // namespace warplint

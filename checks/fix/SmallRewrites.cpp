// Rewrites that tell the compiler something of a kernel's memory, and leave its statements as they are.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Mutations.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Fixes.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Whether a thread's accesses at these sites lie side by side.
bool touchesNeighbours(const Trace &trace, llvm::ArrayRef<SiteId> sites) {
  std::set<std::pair<Event::Kind, int64_t>> starts, ends;
  for (const Event &event : trace.events)
    if (event.isAccess() && event.kind != Event::Kind::Atomic && llvm::is_contained(sites, event.site)) {
      const int64_t address = trace.valueOf(trace.accessOf(event).address).at(std::countr_zero(event.lanes));
      starts.emplace(event.kind, address);
      ends.emplace(event.kind, fold(Op::Add, address, trace.accessOf(event).width, kLong));
    }
  return llvm::set_intersects(starts, ends);
}

} // namespace

std::optional<Proposal> restrictPointers(const KernelView &view, const Finding &finding,
                                         const Surroundings &surroundings) {
  if (!llvm::is_contained({Cause::Alias, Cause::State, Cause::WaitingLoads}, finding.cause) ||
      finding.severity != Severity::Warning || !overlapsOf(view.kernel, surroundings).empty() ||
      (!(view.launch && view.launch->recorded) && !allLaunchesOf(view.kernel, surroundings)))
    return std::nullopt;
  Editor editor(view.ast());
  for (const ParmVarDecl *parameter : view.kernel.parameters())
    if (parameter->getType()->isPointerType() && !parameter->getType().isRestrictQualified() &&
        !plainName(*parameter).empty())
      editor.wrap(parameter->getLocation(), "__restrict__ ", "");
  return propose(
      {.fix = {"mark the pointers `__restrict__`, which assumes that the buffers never overlap"}, .isProved = true},
      editor);
}

std::optional<Proposal> assumeAlignment(const KernelView &view, const Finding &finding,
                                        const Surroundings &surroundings) {
  constexpr int64_t kWidest = 16;
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  const auto *body = dyn_cast<CompoundStmt>(view.kernel.getBody());
  if (finding.severity != Severity::Warning || !body || run.entry->language != &cudaLanguage() ||
      !touchesNeighbours(run.traces.front(), finding.sites) || !areBuffersAligned(view, surroundings))
    return std::nullopt;
  std::set<std::string> buffers;
  for (const SiteId site : finding.sites)
    if (const auto access = run.accesses.find(site);
        access != run.accesses.end() && access->second.worst.width < kWidest)
      buffers.insert(view.region(access->second.region).name);
  const FunctionDecl *pattern = view.kernel.getTemplateInstantiationPattern();
  const auto hasHint = [&](const ParmVarDecl &parameter) {
    return llvm::any_of(Mutations(view.kernel).changesOf(parameter), [&](const Stmt *change) {
      return change &&
             StringRef(compactText(change->getSourceRange(), view.ast())).contains("__builtin_assume_aligned");
    });
  };
  std::vector<std::string> lines;
  for (const Argument &argument : run.scenario.arguments) {
    if (argument.parameter >= (pattern ? pattern : &view.kernel)->getNumParams())
      continue;
    // nvcc 13 moves `__half` and its like one at a time, whatever it knows of their alignment.
    if (const QualType element = argument.type->getPointeeType();
        !element.isNull() && element->isRecordType() && sizeOf(element, view.ast()) == 2)
      continue;
    const ParmVarDecl &parameter = *(pattern ? pattern : &view.kernel)->getParamDecl(argument.parameter);
    if (const QualType type = parameter.getType(); type->isPointerType() && !type.isConstQualified() &&
                                                   buffers.contains(plainName(parameter).str()) &&
                                                   !hasHint(*view.kernel.getParamDecl(argument.parameter)))
      lines.push_back(llvm::formatv("{0} = static_cast<{1}>(__builtin_assume_aligned({0}, {2}));", plainName(parameter),
                                    type.getUnqualifiedType().getAsString(view.ast().getPrintingPolicy()), kWidest));
  }
  Editor editor(view.ast());
  if (!lines.empty())
    editor.insertBefore(*body->body_front(), lines);
  return propose({.fix = {"let the compiler use wide accesses, which assumes that the buffers are aligned to 16 bytes"},
                  .isProved = true},
                 editor);
}

std::optional<Proposal> alignArray(const KernelView &view, const Finding &finding, const Surroundings &) {
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  const VarDecl *array = view.region(run.accesses.at(finding.sites.front()).region).variable;
  if (finding.severity != Severity::Warning || run.entry->language != &cudaLanguage() || !array ||
      !array->isFileVarDecl() || !array->getType()->isConstantArrayType() || array->hasAttr<AlignedAttr>() ||
      array->hasExternalStorage() || llvm::range_size(array->redecls()) > 1)
    return std::nullopt;
  Editor editor(view.ast());
  editor.wrap(array->getTypeSourceInfo()->getTypeLoc().getEndLoc(), "", " __align__(16)");
  return propose(
      {.fix = {llvm::formatv("align `{0}` to 16 bytes, so that the compiler can use wide accesses", plainName(*array)),
               true},
       .isProved = true},
      editor);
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
  return propose({.fix = {llvm::formatv("keep `{0}` in global memory, which may slow other kernels that read it",
                                        plainName(*table))},
                  .isProved = true},
                 editor);
}

} // namespace warplint

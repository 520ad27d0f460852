#include "checks/ast/Edits.h"
#include "checks/ast/Source.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Fixes.h"

namespace warplint {
using namespace clang;
namespace {

/// Unset where the index is also read in another way.
std::optional<std::vector<Edit>> swapIn(const FunctionDecl &kernel) {
  Editor editor(kernel.getASTContext());
  int unswapped = 0;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    unswapped += namesBuiltin(&stmt, "threadIdx") ? 1 : 0;
    if (const auto *read = dyn_cast<MemberExpr>(&stmt);
        read && namesBuiltin(read->getBase()->IgnoreParens(), "threadIdx") && isa<FieldDecl>(read->getMemberDecl())) {
      --unswapped;
      if (const StringRef axis = plainName(*read->getMemberDecl()); axis != "z")
        editor.replace(read->getMemberLoc(), axis == "x" ? "y" : "x");
    }
  });
  return unswapped == 0 ? editor.finish() : std::nullopt;
}

} // namespace

std::optional<Proposal> swapAxes(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());
  if (finding.cause != Cause::SwappedAxes || finding.severity != Severity::Warning || witness.scenario.blockSampled ||
      witness.scenario.block[0] != witness.scenario.block[1] ||
      dependsOnDisabledCode(*witness.entry->function, surroundings))
    return std::nullopt;
  const std::optional<std::vector<Edit>> edits = swapIn(*witness.entry->function);
  // An instance lacks the arms of `if constexpr` that it does not take.
  const FunctionDecl *pattern = witness.entry->function->getTemplateInstantiationPattern();
  if (!edits || (pattern && swapIn(*pattern) != edits))
    return std::nullopt;
  for (const Variant &variant : surroundings.variantsThatRun(*witness.entry->function))
    if (const Dim3 block = blockOf(variant, view);
        block[0] != block[1] || (variant.launch && block[0] == 0) || knowsItsPlace(*variant.kernel))
      return std::nullopt;
  return Proposal{.fix = {"swap threadIdx.x and threadIdx.y, which needs a square block", false, *edits},
                  .isProved = true};
}

} // namespace warplint

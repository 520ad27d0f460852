#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Fixes.h"

namespace warplint {
using namespace clang;
namespace {

bool isThreadIndex(const Stmt *stmt) {
  const auto *name = dyn_cast<DeclRefExpr>(stmt);
  return name && plainName(*name->getDecl()) == "threadIdx";
}

/// Whether it matters which threads share a warp, or a helper reads the thread index, which serves other kernels too.
bool knowsItsPlace(const FunctionDecl &kernel) {
  const Reach reach(kernel);
  bool knows = reach.isOpen;
  for (const FunctionDecl *function : reach.functions) {
    const StringRef name = plainName(*function);
    const bool isUsers = isUserCode(function->getLocation(), kernel.getASTContext());
    knows |= isUsers ? !function->hasBody() && !function->isTrivial()
                     : name.ends_with("_sync") || name.starts_with("__shfl") || name.starts_with("__warplint") ||
                           llvm::is_contained({"__syncwarp", "__activemask", "__ballot", "__any", "__all"}, name);
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      const auto *expr = dyn_cast<Expr>(&stmt);
      knows |= isa<AsmStmt>(stmt) || (function != &kernel && isThreadIndex(&stmt)) ||
               (expr && expr->getType().isVolatileQualified());
    });
  }
  return knows;
}

/// Unset where the index is also read in another way.
std::optional<std::vector<Edit>> swapIn(const FunctionDecl &kernel) {
  Editor editor(kernel.getASTContext());
  int unswapped = 0;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    unswapped += isThreadIndex(&stmt) ? 1 : 0;
    if (const auto *read = dyn_cast<MemberExpr>(&stmt);
        read && isThreadIndex(read->getBase()->IgnoreParens()) && isa<FieldDecl>(read->getMemberDecl())) {
      --unswapped;
      if (const StringRef axis = plainName(*read->getMemberDecl()); axis != "z")
        editor.replace(read->getMemberLoc(), axis == "x" ? "y" : "x");
    }
  });
  return unswapped == 0 ? editor.finish() : std::nullopt;
}

} // namespace

std::optional<Fix> swapAxes(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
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
  Scenario swapped = witness.scenario;
  swapped.laneOrder = {1, 0, 2};
  if (view.estimate(view.exploration.runAgain(witness, swapped)).microseconds * view.thresholds.speedup >
      view.estimate(witness).microseconds)
    return std::nullopt;
  return Fix{"swap threadIdx.x and threadIdx.y, which needs a square block", false, *edits};
}

} // namespace warplint

#include "checks/ast/Edits.h"
#include "checks/ast/Source.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/LaunchEdits.h"

namespace warplint {
using namespace clang;
namespace {

/// Fails where one of the builtins is also read in another way.
bool swapIn(const FunctionDecl &kernel, llvm::ArrayRef<StringRef> builtins, Editor &editor) {
  const auto namesOne = [&](const Stmt *stmt) {
    return llvm::any_of(builtins, [&](StringRef builtin) { return namesBuiltin(stmt, builtin); });
  };
  int unswapped = 0;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    unswapped += namesOne(&stmt) ? 1 : 0;
    if (const auto *read = dyn_cast<MemberExpr>(&stmt);
        read && namesOne(read->getBase()->IgnoreParens()) && isa<FieldDecl>(read->getMemberDecl())) {
      --unswapped;
      if (const StringRef axis = plainName(*read->getMemberDecl()); axis != "z")
        editor.replace(read->getMemberLoc(), axis == "x" ? "y" : "x");
    }
  });
  return unswapped == 0;
}

} // namespace

std::optional<Proposal> swapAxes(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());
  const FunctionDecl &kernel = *witness.entry->function;
  if (finding.cause != Cause::SwappedAxes || finding.severity != Severity::Warning || witness.scenario.blockSampled ||
      witness.scenario.block[1] == 1 || dependenceOnDisabledCode(kernel, surroundings) != Dependence::None)
    return std::nullopt;
  const std::vector<Variant> variants = surroundings.variantsThatRun(kernel);
  const bool isSquare =
      witness.scenario.block[0] == witness.scenario.block[1] && llvm::all_of(variants, [&](const Variant &variant) {
        const Dim3 block = blockOf(variant, view, surroundings);
        return block[0] == block[1] && (!variant.launch || block[0] != 0);
      });
  const std::vector<StringRef> builtins =
      isSquare ? std::vector<StringRef>{"threadIdx"} : std::vector<StringRef>{"threadIdx", "blockDim"};
  Editor editor(view.ast()), ofPattern(view.ast());
  // An instance lacks the arms of `if constexpr` that it does not take.
  const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  if (!swapIn(kernel, builtins, editor) ||
      (pattern && (!swapIn(*pattern, builtins, ofPattern) || ofPattern.finish() != editor.finish())) ||
      llvm::any_of(variants, [&](const Variant &variant) {
        return knowsItsPlace(*variant.kernel) || (!isSquare && hasHiddenParts(*variant.kernel));
      }))
    return std::nullopt;
  if (isSquare)
    return propose({.fix = {"swap threadIdx.x and threadIdx.y, which needs a square block"}, .isProved = true}, editor);
  const auto launches = allLaunchesOf(kernel, surroundings);
  // A recording may be from before this edit.
  const bool isInSource = llvm::any_of(variants, [&](const Variant &variant) {
    return variant.launch && !variant.launch->recorded &&
           blockOf(variant, view, surroundings) == witness.scenario.block;
  });
  if (!launches || !isInSource || witness.entry->requiredBlock)
    return std::nullopt;
  const LaunchChange change{.swapsBlockAxes = true};
  for (const CUDAKernelCallExpr *launch : *launches)
    changeLaunch(*launch, change, editor);
  return propose({.fix = {"swap the block's x and y, which assumes that no other file launches the kernel"},
                  .launch = change,
                  .isProved = true,
                  .editsEveryLaunch = true},
                 editor);
}

} // namespace warplint

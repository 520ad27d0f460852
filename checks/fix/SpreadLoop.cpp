// Deals a loop's trips out to copies of the grid.
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/LaunchEdits.h"
#include "checks/fix/SharedLoop.h"
#include "checks/measure/Iterations.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// The first of y and z along which the kernel reads neither its block's place nor the grid's size.
std::optional<unsigned> unusedAxisOf(const FunctionDecl &kernel) {
  std::set<StringRef> used;
  int whole = 0;
  const auto namesGrid = [](const Stmt *stmt) {
    return namesBuiltin(stmt, "blockIdx") || namesBuiltin(stmt, "gridDim");
  };
  for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      whole += namesGrid(&stmt) || isa<AsmStmt>(stmt) ? 1 : 0;
      if (const auto *member = dyn_cast<MemberExpr>(&stmt);
          member && namesGrid(member->getBase()) && isa<FieldDecl>(member->getMemberDecl()))
        --whole, used.insert(plainName(*member->getMemberDecl()));
    });
  return whole != 0 || used.contains("z") ? std::nullopt : std::optional<unsigned>(used.contains("y") ? 2 : 1);
}

/// The loop at `site`, and the loops right after it, such as one for a remainder. None if any of them makes a sum.
std::vector<SharedLoop> loopsToDeal(const KernelView &view, SiteId site, const Surroundings &surroundings) {
  const auto *first = view.site(site).context == 0 ? dyn_cast<ForStmt>(view.site(site).stmt) : nullptr;
  if (!first)
    return {};
  llvm::SmallVector<const ForStmt *> all{first};
  forEachStmt(view.kernel.getBody(), [&](const Stmt &stmt) {
    if (const auto *block = dyn_cast<CompoundStmt>(&stmt))
      for (const Stmt *later : llvm::ArrayRef(block->body_begin(), block->body_end()).drop_until([&](const Stmt *own) {
             return own == first;
           }))
        if (const auto *loop = dyn_cast<ForStmt>(later); loop && loop != first)
          all.push_back(loop);
  });
  std::vector<SharedLoop> loops;
  for (const ForStmt *own : all) {
    const std::optional<SharedLoop> loop = SharedLoop::read(*own, view.kernel, surroundings);
    if (!loop || !loop->sums.empty() || !loop->storedSums.empty())
      return {};
    loops.push_back(*loop);
  }
  return loops;
}

/// Every copy of the grid runs what stands beside the loops, at a time of its own. That must change no memory, and read
/// none that the loops change.
bool canRepeatTheRest(const FunctionDecl &kernel, llvm::ArrayRef<SharedLoop> loops, const Surroundings &surroundings) {
  Forms forms(kernel.getASTContext());
  const Effects whole = Effects::of(*kernel.getBody(), forms);
  const std::vector<Overlap> overlaps = overlapsOf(kernel, surroundings);
  return !whole.isOpaque && !whole.prints && !whole.readsClock &&
         llvm::all_of(whole.accesses, [&](const MemoryAccess &access) {
           const auto holdsIt = [&](const SharedLoop &loop) {
             return loop.loop->getBody()->getSourceRange().fullyContains(access.site->getSourceRange()) ||
                    holds(loop.loop->getBody(), *access.site);
           };
           const bool isBlocksOwn = access.buffer.root && isShared(*access.buffer.root);
           return llvm::any_of(loops, holdsIt) ? !isBlocksOwn || access.kind == MemoryAccess::Kind::Read
                                               : isBlocksOwn || !whole.mayStoreTo(access.buffer, overlaps);
         });
}

} // namespace

std::optional<Proposal> spreadLoopOverBlocks(const KernelView &view, const Finding &finding,
                                             const Surroundings &surroundings) {
  constexpr int64_t kMostCopies = 256;
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  if (!llvm::is_contained({Cause::FewThreads, Cause::SmallGrid}, finding.cause) ||
      finding.severity != Severity::Warning || finding.sharedLoops.empty() || run.entry->language != &cudaLanguage() ||
      run.entry->function != &view.kernel)
    return std::nullopt;
  const std::optional<unsigned> axis = unusedAxisOf(view.kernel);
  const std::vector<SharedLoop> loops = loopsToDeal(view, finding.sharedLoops.front(), surroundings);
  // A row that a thread walks is better shared by lanes.
  const LoopObservation iterations = measureIterations(run.traces)[finding.sharedLoops.front()];
  if (loops.empty() || !axis || run.scenario.grid[*axis] != 1 || iterations.dependence != LoopDependence::Independent ||
      (finding.cause == Cause::FewThreads && walksRows(run, iterations) && !knowsItsPlace(view.kernel) &&
       !hasHiddenParts(view.kernel)))
    return std::nullopt;
  const auto launches = allLaunchesOf(view.kernel, surroundings);
  if (!launches ||
      !llvm::all_of(surroundings.variantsThatRun(view.kernel),
                    [&](const Variant &variant) { return canRepeatTheRest(*variant.kernel, loops, surroundings); }) ||
      dependenceOnDisabledCode(view.kernel, surroundings) == Dependence::Code)
    return std::nullopt;
  LaunchChange change;
  change.gridFactors[*axis] =
      std::min(static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(finding.factor))), kMostCopies);
  Editor editor(view.ast());
  for (const SharedLoop &loop : loops) {
    // An unsigned step may wrap, which keeps the compiler from unrolling the loop.
    const std::string copies = std::string("gridDim.") + "xyz"[*axis];
    loop.deal(std::string("blockIdx.") + "xyz"[*axis], /*isShareSigned=*/false,
              loop.counter->getType()->isSignedIntegerType() ? "int(" + copies + ")" : copies, editor);
  }
  for (const CUDAKernelCallExpr *launch : *launches)
    changeLaunch(*launch, change, editor);
  return propose(
      {.fix = {llvm::formatv("let {0} times the blocks share the loop, which changes the order of the work{1}",
                             change.gridFactor(), andAssumes(assumptionsOf(loops)))},
       .launch = change,
       .sharesLoops = true,
       .suitsAnyGrid = true,
       .editsEveryLaunch = true},
      editor);
}

} // namespace warplint

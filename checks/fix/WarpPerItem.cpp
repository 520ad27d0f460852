// Each thread of the kernel becomes a warp, whose lanes share the item's long loops. The grid grows by the warp's
// width.
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/LaneSharing.h"
#include "checks/fix/LaunchEdits.h"
#include "checks/measure/Iterations.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// A block that is narrower than a warp gives each item as many lanes as it is wide.
constexpr int64_t kWarp = LaneSharing::kWarp, kFewestLanes = 4;

bool contains(const Stmt &outer, const Stmt &inner) {
  return outer.getSourceRange().fullyContains(inner.getSourceRange());
}

/// The finding's loop first, and then those beside it that also walk along a row.
std::vector<SharedLoop> loopsToShare(const KernelView &view, const Finding &finding, const Observations &run,
                                     const Surroundings &surroundings) {
  std::vector<std::tuple<bool, int64_t, SiteId>> ranked;
  for (const auto &[site, loop] : measureIterations(run.traces)) {
    const bool isAtFault = finding.sharedLoops.empty() ? loop.sites.contains(finding.sites.front())
                                                       : llvm::is_contained(finding.sharedLoops, site);
    const bool walks = llvm::any_of(run.accesses, [&](const auto &access) {
      return loop.sites.contains(access.first) && access.second.runLength > 2;
    });
    if (view.site(site).context == 0 && isa<ForStmt>(view.site(site).stmt) && (isAtFault || walks) &&
        2 * loop.trips >= kWarp)
      ranked.emplace_back(!isAtFault, loop.sites.size(), site);
  }
  llvm::sort(ranked);
  std::vector<SharedLoop> loops;
  for (const auto &[isBeside, size, site] : ranked) {
    const auto &loop = *cast<ForStmt>(view.site(site).stmt);
    const bool isNested = llvm::any_of(
        loops, [&](const SharedLoop &other) { return contains(loop, *other.loop) || contains(*other.loop, loop); });
    if (const std::optional<SharedLoop> shared =
            isNested || (isBeside && loops.empty()) ? std::nullopt : SharedLoop::read(loop, view.kernel, surroundings))
      loops.push_back(*shared);
  }
  return loops;
}

auto xOf(StringRef builtin) {
  return memberExpr(member(hasName("x")), hasObjectExpression(declRefExpr(to(varDecl(hasName(builtin))))));
}

/// Makes the kernel see blocks of one thread for each group of lanes. `width` is the block's, where it is known.
bool divideIndices(const FunctionDecl &kernel, int64_t lanes, int64_t width, Editor &editor) {
  ASTContext &ast = kernel.getASTContext();
  const auto findAllOf = [&](const StatementMatcher &matcher) {
    return match(findAll(stmt(matcher).bind("each")), *kernel.getBody(), ast);
  };
  if (width == 1)
    return findAllOf(declRefExpr(to(varDecl(hasAnyName("threadIdx", "blockDim"))))).empty();
  const auto isDivided =
      binaryOperator(hasAnyOperatorName("/", "%", "&", ">>"), hasLHS(ignoringParenImpCasts(xOf("threadIdx"))));
  if (!findAllOf(isDivided).empty() || findAllOf(xOf("threadIdx")).empty())
    return false;
  const auto isTerm = hasParent(implicitCastExpr(hasParent(binaryOperator(hasOperatorName("+")))));
  for (const BoundNodes &found :
       findAllOf(expr(anyOf(expr(xOf("threadIdx"), optionally(expr(isTerm).bind("term"))), xOf("blockDim"))))) {
    const bool isBare = found.getNodeAs<Expr>("term") != nullptr;
    editor.wrap(found.getNodeAs<Expr>("each")->getSourceRange(), isBare ? "" : "(",
                llvm::formatv(" / {0}{1}", lanes, isBare ? "" : ")"));
  }
  // The block's width may be spelled as a constant.
  Forms forms(ast);
  for (const BoundNodes &found : findAllOf(binaryOperator(
           hasOperatorName("*"),
           hasOperands(ignoringParenImpCasts(anyOf(xOf("blockIdx"), xOf("gridDim"))), expr().bind("width")))))
    if (const auto *factor = found.getNodeAs<Expr>("width"); constantOf(*factor, ast) == width) {
      editor.wrap(factor->getSourceRange(), "(", llvm::formatv(" / {0})", lanes));
      forms.given[factor] = Polynomial::symbol(Forms::symbolOf(Forms::BlockSize));
    }
  // Items move to other blocks, and keep only their number in the grid.
  return knowsOnlyFlatIndex(kernel, /*mayKnowCount=*/true, forms);
}

std::optional<Proposal> giveEachItemLanes(int64_t mostLanes, const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings) {
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  const int64_t width = run.scenario.block[0];
  const bool isAlone = !run.scenario.blockSampled && run.scenario.threads() == 1;
  if (!llvm::is_contained({Cause::ThreadPerRow, Cause::PerThreadChunk, Cause::FewThreads}, finding.cause) ||
      finding.severity != Severity::Warning || !takesShuffles(view, surroundings) ||
      run.entry->language != &cudaLanguage() || run.entry->function != &view.kernel ||
      (isAlone && run.entry->mostThreads) || !isa<CompoundStmt>(view.kernel.getBody()))
    return std::nullopt;
  std::vector<SharedLoop> loops = loopsToShare(view, finding, run, surroundings);
  const auto launches = loops.empty() ? std::nullopt : allLaunchesOf(view.kernel, surroundings);
  if (!launches)
    return std::nullopt;
  const Dependence dependence = dependenceOnDisabledCode(view.kernel, surroundings);
  if (dependence == Dependence::Code)
    return std::nullopt;
  const int64_t lanes = isAlone || width % mostLanes == 0 ? mostLanes : width;
  if (lanes > mostLanes || (isAlone && lanes < kWarp) || lanes < kFewestLanes || !std::has_single_bit<uint64_t>(lanes))
    return std::nullopt;
  bool isWidthKnown = isAlone || dependence == Dependence::None;
  // Pointers that overlap in an unknown way cannot be tried.
  Forms forms(view.ast());
  const Effects effects = Effects::of(*view.kernel.getBody(), forms);
  if (llvm::any_of(overlapsOf(view.kernel, surroundings), [&](const Overlap &overlap) {
        return !overlap.isExact && (effects.mayStoreTo(overlap.first, {}) || effects.mayStoreTo(overlap.second, {}));
      }))
    return std::nullopt;
  for (const Variant &variant : surroundings.variantsThatRun(view.kernel)) {
    const Dim3 block = blockOf(variant, view, surroundings);
    isWidthKnown &= block[0] != 0;
    if ((isAlone ? block != Dim3{1, 1, 1} : block[0] % lanes != 0) || knowsItsPlace(*variant.kernel) ||
        hasHiddenParts(*variant.kernel))
      return std::nullopt;
  }
  std::vector<std::string> assumptions{"no other file launches the kernel"};
  if (!isWidthKnown)
    assumptions.push_back(llvm::formatv("its blocks are a multiple of {0} wide", lanes));
  llvm::append_range(assumptions, assumptionsOf(loops));
  Editor editor(view.ast());
  const std::string lane = unusedName(view.kernel, "lane");
  editor.insertBefore(**view.kernel.getBody()->child_begin(),
                      {llvm::formatv("const int {0} = threadIdx.x % {1};", lane, lanes)});
  if (!divideIndices(view.kernel, lanes, width, editor) ||
      !LaneSharing(view.kernel, std::move(loops), lanes, lane, editor).rewriteStatement(*view.kernel.getBody()))
    return std::nullopt;
  const LaunchChange change = isAlone ? LaunchChange{.blockWidth = lanes} : LaunchChange{{lanes, 1, 1}};
  for (const CUDAKernelCallExpr *launch : *launches)
    changeLaunch(*launch, change, editor);
  const std::string group = lanes == kWarp ? "a warp" : std::to_string(lanes) + " lanes";
  return propose({.fix = {"give each item " + group + ", which changes the order of sums" + andAssumes(assumptions)},
                  .launch = change,
                  .sharesLoops = true,
                  .editsEveryLaunch = true},
                 editor);
}

} // namespace

std::optional<Proposal> giveEachItemAWarp(const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings) {
  return giveEachItemLanes(kWarp, view, finding, surroundings);
}

std::optional<Proposal> giveEachItemAFewLanes(const KernelView &view, const Finding &finding,
                                              const Surroundings &surroundings) {
  return giveEachItemLanes(kFewestLanes, view, finding, surroundings);
}

} // namespace warplint

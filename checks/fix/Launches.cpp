// Rewrites that give a kernel more blocks, or other ones.
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/FlatIndex.h"
#include "checks/fix/LaunchEdits.h"
#include "checks/fix/SharedLoop.h"
#include "checks/launch/Symbols.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

using namespace clang;

/// The launch that a warning stands at, once for each instance of its caller.
std::vector<const CUDAKernelCallExpr *> ownLaunches(const KernelView &view, const Finding &finding,
                                                    const Surroundings &surroundings) {
  if (finding.severity != Severity::Warning || dependsOnDisabledCode(view.kernel, surroundings))
    return {};
  std::vector<const CUDAKernelCallExpr *> launches;
  for (const CallSite &site : surroundings.index.hostCalls())
    if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(site.call);
        launch && launch->getConfig() && launch->getConfig()->getNumArgs() >= 2 && launch->getDirectCallee() &&
        placeOf(launch->getBeginLoc(), view.ast()) == finding.place)
      launches.push_back(launch);
  // In a template, the same text may launch another kernel.
  const auto namesIt = [&](const CUDAKernelCallExpr *launch) {
    const auto *name = dyn_cast<DeclRefExpr>(launch->getCallee()->IgnoreImpCasts());
    const FunctionDecl *kernel = definitionOf(*launch->getDirectCallee());
    return name && kernel && kernel->getLocation() == view.kernel.getLocation();
  };
  return llvm::all_of(launches, namesIt) ? launches : std::vector<const CUDAKernelCallExpr *>();
}

std::optional<Proposal> changeOwnLaunch(const Proposal &proposal, const KernelView &view, const Finding &finding,
                                        const Surroundings &surroundings) {
  Editor editor(view.ast());
  for (const CUDAKernelCallExpr *launch : ownLaunches(view, finding, surroundings))
    changeLaunch(*launch, proposal.launch, editor);
  return propose(proposal, editor);
}

/// More blocks would only slow such a launch down.
bool hasLaunchThatFillsGpu(const KernelView &view, const Surroundings &surroundings) {
  const KernelName name(symbolOf(view.kernel));
  return llvm::any_of(surroundings.recorded, [&](const RecordedLaunch &launch) {
    double threads = 1;
    for (const int64_t size : llvm::concat<const int64_t>(launch.grid, launch.block))
      threads *= static_cast<double>(size);
    return 2 * threads > view.threadCapacity() && KernelName(launch.kernel) == name;
  });
}

/// What a launch with more blocks, or more threads in each, does to a kernel that deals its loops out by them.
enum class Growth : uint8_t { Refused, NeedsTrial, Proved };

Growth growthOf(const KernelView &view, Forms::Builtin index, unsigned axis, const Surroundings &surroundings) {
  Forms forms(view.ast());
  const std::optional<std::vector<CountedLoop>> loops = loopsDealtBy(view.kernel, index, axis, forms);
  if (!loops || llvm::any_of(surroundings.variantsThatRun(view.kernel), [&](const Variant &variant) {
        return hasHiddenParts(*variant.kernel) || knowsItsPlace(*variant.kernel);
      }))
    return Growth::Refused;
  bool sums = false;
  for (const CountedLoop &loop : *loops) {
    const std::optional<SharedLoop> shared = SharedLoop::read(*loop.loop, view.kernel, surroundings);
    if (!shared || !shared->storedSums.empty())
      return Growth::Refused;
    sums |= !shared->sums.empty();
  }
  // What stands beside the loops is done by every thread, and so more often now. Only a sum's atomic may.
  const Effects whole = Effects::of(*view.kernel.getBody(), forms);
  const auto isInLoop = [&](const MemoryAccess &access) {
    return llvm::any_of(*loops, [&](const CountedLoop &loop) { return holds(loop.loop, *access.site); });
  };
  const std::vector<Overlap> overlaps = overlapsOf(view.kernel, surroundings);
  for (const MemoryAccess &access : whole.accesses)
    if (!isInLoop(access) &&
        (access.kind == MemoryAccess::Kind::Update ? !sums : whole.mayStoreTo(access.buffer, overlaps)))
      return Growth::Refused;
  if (whole.isOpaque || whole.prints)
    return Growth::Refused;
  return sums || loops->size() > 1 || !llvm::is_contained(view.kernel.getBody()->children(), loops->front().loop)
             ? Growth::NeedsTrial
             : Growth::Proved;
}

bool readsGridSize(const FunctionDecl &kernel) {
  const Reach reach(kernel);
  bool reads = reach.isOpen;
  for (const FunctionDecl *function : reach.functions)
    forEachStmt(function->getBody(),
                [&](const Stmt &stmt) { reads |= namesBuiltin(&stmt, "gridDim") || isa<AsmStmt>(stmt); });
  return reads;
}

} // namespace

std::optional<Proposal> enlargeGrid(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  const std::optional<GridStrideLoop> stride = gridStrideLoopOf(view.exploration.plainRuns().front());
  const auto factor = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(finding.factor)));
  if ((finding.cause != Cause::SmallGrid && finding.cause != Cause::FewWarps) || !stride || factor < 2 ||
      hasLaunchThatFillsGpu(view, surroundings))
    return std::nullopt;
  const Growth growth = growthOf(view, Forms::BlockIndex, stride->axis, surroundings);
  if (growth == Growth::Refused)
    return std::nullopt;
  Proposal proposal{.fix = {llvm::formatv("launch {0} times the blocks, which changes the order of the work", factor)},
                    .isProved = growth == Growth::Proved,
                    .sharesLoops = stride->loop->isOpen,
                    .suitsAnyGrid = true,
                    .stridesOverGrid = true};
  proposal.launch.gridFactors[stride->axis] = factor;
  if (view.launch && view.launch->recorded &&
      llvm::any_of(ownLaunches(view, finding, surroundings), [&](const CUDAKernelCallExpr *launch) {
        return hasGridFactors(*launch, proposal.launch, Editor(view.ast()));
      }))
    return std::nullopt;
  return changeOwnLaunch(proposal, view, finding, surroundings);
}

std::optional<Proposal> resizeBlocks(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  constexpr int64_t kFullBlock = 128;
  const Scenario &scenario = view.exploration.plainRuns().front().scenario;
  const int64_t width = scenario.block[0], warp = view.target.warpSize;
  if (!view.launch || width != scenario.threads() ||
      llvm::any_of(surroundings.variantsThatRun(view.kernel), [&](const Variant &variant) {
        return variant.launch && variant.launch->place == finding.place &&
               blockOf(variant, view, surroundings) != scenario.block;
      }))
    return std::nullopt;
  if (Forms forms(view.ast()); finding.cause == Cause::SmallGrid && width > warp && width % warp == 0 &&
                               !hasHiddenParts(view.kernel) && !knowsItsPlace(view.kernel) &&
                               knowsOnlyFlatIndex(view.kernel, /*mayKnowCount=*/true, forms))
    return changeOwnLaunch(
        {.fix = {"launch the same threads in blocks of one warp, which changes the order of the work"},
         .launch = {{width / warp, 1, 1}, warp}},
        view, finding, surroundings);
  if (finding.cause == Cause::PartialWarp && width < warp &&
      growthOf(view, Forms::ThreadIndex, 0, surroundings) != Growth::Refused)
    return changeOwnLaunch({.fix = {"launch blocks of 128 threads, which changes the order of the work"},
                            .launch = {.blockWidth = kFullBlock}},
                           view, finding, surroundings);
  const std::optional<FlatIndex> index =
      finding.cause == Cause::PartialWarp && kFullBlock % width == 0 ? FlatIndex::read(view.kernel) : std::nullopt;
  if (index && index->isAllThatThreadsKnow() && index->allowsDividing(kFullBlock / width, view, surroundings))
    return changeOwnLaunch({.fix = {"launch the same threads in blocks of 128, which changes the order of the work and "
                                    "assumes that the grid has a thread for each item"},
                            .launch = {.blockWidth = kFullBlock, .gridDivisor = kFullBlock / width},
                            .isProved = true},
                           view, finding, surroundings);
  return std::nullopt;
}

std::optional<Proposal> dropIdleBlocks(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings) {
  const Scenario &scenario = view.exploration.plainRuns().front().scenario;
  const std::optional<FlatIndex> index =
      finding.cause == Cause::IdleBlocks ? FlatIndex::read(view.kernel) : std::nullopt;
  const std::optional<int64_t> count = index ? index->countIn(scenario) : std::nullopt;
  if (count < 0 || readsGridSize(view.kernel))
    return std::nullopt;
  Editor editor(view.ast());
  for (const CUDAKernelCallExpr *launch : ownLaunches(view, finding, surroundings)) {
    const unsigned place = index->count->getFunctionScopeIndex();
    if (place >= launch->getNumArgs() || launch->getArg(place)->HasSideEffects(view.ast()))
      return std::nullopt;
    fitGrid(*launch, *launch->getArg(place), editor);
  }
  return propose(
      {.fix = {llvm::formatv("launch only the blocks that `{0}` needs, which assumes that the grid never has fewer",
                             index->count->getName())},
       .launch = {.gridDivisor = std::max<int64_t>(scenario.grid[0] / (*count / scenario.block[0] + 1), 1)},
       .isProved = true,
       .movesItems = true},
      editor);
}

} // namespace warplint

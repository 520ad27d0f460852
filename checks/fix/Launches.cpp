// Rewrites that give a kernel more blocks, or other ones.
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/FlatIndex.h"
#include "checks/fix/GridStride.h"
#include "checks/fix/LaunchEdits.h"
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
  return launches;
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
  Proposal proposal{.fix = {llvm::formatv("launch {0} times the blocks, which changes the order of the work", factor)},
                    .isProved = onlyStridesOverGrid(view.kernel),
                    .sharesLoops = stride->loop->isOpen,
                    .suitsAnyGrid = true};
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
        return variant.launch && variant.launch->place == finding.place && blockOf(variant, view) != scenario.block;
      }))
    return std::nullopt;
  if (finding.cause == Cause::SmallGrid && width > warp && width % warp == 0 && !hasHiddenParts(view.kernel))
    return changeOwnLaunch(
        {.fix = {"launch the same threads in blocks of one warp, which changes the order of the work"},
         .launch = {{width / warp, 1, 1}, warp}},
        view, finding, surroundings);
  if (finding.cause == Cause::PartialWarp && width < warp && Reach(view.kernel).sharedVariables.empty() &&
      llvm::any_of(
          view.exploration.plainRuns().front().traces.front().loops,
          [](const Loop &loop) { return loop.from.followsThread(); }))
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

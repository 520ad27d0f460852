#include "validation/design/Relaunch.h"

#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

/// See `Packing.cuh`.
std::string packing(int64_t blocksInOne, int64_t sharers, const Scenario &own) {
  return llvm::formatv(
      "#define WARPLINT_PACKING {0}, {1}, {2:$[, ]}, {3:$[, ]}\n#include \"../../runner/Packing.cuh\"\n", blocksInOne,
      sharers, llvm::iterator_range(own.grid), llvm::iterator_range(own.block));
}

Scenario inARow(Scenario scenario, int64_t blocks, int64_t threads) {
  scenario.grid = {std::clamp<int64_t>(blocks, 1, INT32_MAX), 1, 1};
  scenario.block = {threads, 1, 1};
  return scenario;
}

/// Neighbouring threads share a row that one walked alone. Otherwise copies of the grid share the trips, which keeps
/// each block's accesses and barriers as they are.
Scenario addSharers(const Diagnosis &finding, const Observations &run, Experiment &experiment) {
  constexpr int64_t kBlock = 256;
  const Scenario &own = run.scenario;
  const int64_t sharers = std::lround(finding.factor);
  if (finding.cause == Cause::IdleThreads) {
    experiment.prelude = llvm::formatv("#define WARPLINT_SHARE ((int)::warplint::threadInBlock() * {0} / {1})\n",
                                       sharers, own.threads());
    return own;
  }
  const bool walks = llvm::any_of(run.accesses, [](const auto &access) {
    return access.second.runLength > 2 && (access.second.ratio() > 2 || access.second.worst.stride == 0);
  });
  const bool isAlone = run.syncs.empty() && llvm::none_of(run.accesses, [](const auto &access) {
                         return access.second.space == Space::Shared;
                       });
  const auto isContiguous = [](const auto &access) {
    return access.second.kind == Event::Kind::Load && access.second.worst.stride != 0 && access.second.ratio() < 2 &&
           access.second.requests > 32;
  };
  const bool usesLanes =
      finding.check == CheckId::UncoalescedAccess || (walks && isAlone && llvm::none_of(run.accesses, isContiguous));
  experiment.prelude = usesLanes ? packing(0, sharers, own) : packing(1, 1, own);
  return usesLanes ? inARow(own, own.blocks() * own.threads() * sharers / kBlock, kBlock)
                   : inARow(own, own.blocks() * sharers, own.threads());
}

/// Along the last axis that the kernel's addresses follow.
Scenario scaleGrid(const Observations &run, double factor) {
  unsigned axes = 1;
  for (const AccessObservation &access : llvm::make_second_range(run.accesses))
    axes |= access.from.blockAxes();
  Scenario scaled = run.scenario;
  for (unsigned axis = 3; axis-- > 0;)
    if (int64_t &size = scaled.grid[axis]; hasLane(axes, axis) && (size > 1 || axis == 0)) {
      const auto before = static_cast<double>(size);
      size = std::clamp<int64_t>(std::llround(before * factor), 1, axis == 0 ? INT32_MAX : UINT16_MAX);
      factor *= before / static_cast<double>(size);
    }
  return scaled;
}

/// Smaller blocks reach more multiprocessors, which helps only where their throughput is a good part of the limit.
bool gainsBySmallerBlocks(const KernelView &view, const Observations &run) {
  const int64_t threads = run.scenario.threads(), warp = view.target.warpSize;
  const Estimate estimate = view.estimate(run);
  return threads > warp && threads % warp == 0 && 3 * estimate.leastMicroseconds > estimate.microseconds;
}

} // namespace

bool needsOnlyALaunch(const Diagnosis &finding) {
  return finding.check == CheckId::LowOccupancy && finding.cause != Cause::Registers && finding.sharedLoops.empty();
}

Scenario relaunch(const KernelView &view, const Diagnosis &finding, const Observations &run, Experiment &experiment) {
  const Scenario &own = run.scenario;
  if (!finding.sharedLoops.empty())
    return addSharers(finding, run, experiment);
  if (finding.check == CheckId::NarrowAccess)
    return llvm::any_of(run.traces.front().loops, [](const Loop &loop) { return loop.from.followsThread(); })
               ? own
               : scaleGrid(run, 1 / finding.factor);
  if (!needsOnlyALaunch(finding))
    return own;
  if (finding.cause == Cause::IdleBlocks) {
    // The end of the data is found to within an eighth.
    constexpr double kMargin = 1.25;
    Scenario shorter = own;
    shorter.grid[0] = std::llround(std::ceil(static_cast<double>(own.grid[0]) * finding.factor * kMargin));
    experiment.change = "the same kernel, without the blocks that have no work";
    return shorter;
  }
  const bool isSmall = finding.cause == Cause::SmallGrid || finding.cause == Cause::FewWarps;
  if (const std::optional<GridStrideLoop> stride = gridStrideLoopOf(run); isSmall && stride) {
    experiment.change = llvm::formatv("the same kernel, with {0} times the blocks", formatCount(finding.factor));
    Scenario larger = own;
    int64_t &size = larger.grid[stride->axis];
    size = std::min<int64_t>(size * std::llround(finding.factor), stride->axis == 0 ? INT32_MAX : UINT16_MAX);
    return larger;
  }
  if (isSmall && gainsBySmallerBlocks(view, run)) {
    experiment.prelude = packing(0, 1, own);
    experiment.change = "the same threads, in blocks of one warp";
    return inARow(own, own.blocks() * own.threads() / view.target.warpSize, view.target.warpSize);
  }
  const int64_t packed = isSmall ? 1 : std::min(packingFor(own), own.blocks());
  const int64_t copies = isSmall ? std::max<int64_t>(view.target.gpu.processors / own.blocks(), 1) : 1;
  experiment.prelude = packing(packed, 1, own);
  experiment.twin = llvm::formatv("copies {0}\n", copies);
  experiment.isUpperBound = isSmall;
  experiment.change = isSmall ? llvm::formatv("the time of one of {0} such grids that run at once", copies).str()
                              : llvm::formatv("the same threads, with {0} blocks packed into one", packed).str();
  return inARow(own, own.blocks() * copies / packed, packed * own.threads());
}

} // namespace warplint

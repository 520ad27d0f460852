#pragma once

#include "checks/core/Check.h"
#include "checks/measure/Iterations.h"

namespace warplint {

std::vector<Diagnosis> checkDoublePrecision(const KernelView &view);
std::vector<Diagnosis> checkLocalMemory(const KernelView &view);
std::vector<Diagnosis> checkLowOccupancy(const KernelView &view);
std::vector<Diagnosis> checkSerialWork(const KernelView &view);
std::vector<Diagnosis> checkIntegerDivision(const KernelView &view);
std::vector<Diagnosis> checkCostlyMath(const KernelView &view);

struct GridStrideLoop {
  const Loop *loop;
  unsigned axis;
};
/// The longest. Unset if the first warp ran none.
std::optional<GridStrideLoop> gridStrideLoopOf(const Observations &run);

/// A loop that strides over the grid, or over a block, was written for more elements than those have threads. Gives the
/// run at such a size; unset if there is no such loop, or its size is known.
std::optional<Observations> growWork(const KernelView &view, const Observations &run);

/// How many blocks become one where the cure is a larger block.
int64_t packingFor(const Scenario &scenario);

/// Whether each lane moves along a row of its own in the loop.
bool walksRows(const Observations &run, const LoopObservation &loop);

} // namespace warplint

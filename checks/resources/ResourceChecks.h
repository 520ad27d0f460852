#pragma once

#include "checks/core/Check.h"

namespace warplint {

std::vector<Finding> checkDoublePrecision(const KernelView &view);
std::vector<Finding> checkLocalMemory(const KernelView &view);
std::vector<Finding> checkLowOccupancy(const KernelView &view);
std::vector<Finding> checkSerialWork(const KernelView &view);

/// Null if the first warp ran none.
const Loop *gridStrideLoopOf(const Observations &run);

/// How many blocks become one where the cure is a larger block.
int64_t packingFor(const Scenario &scenario);

} // namespace warplint

// The rows of `warplint report`.
#pragma once

#include "checks/core/Check.h"
#include "checks/finding/Fitness.h"

namespace warplint {

/// `findings` are those of this launch. Without `isTimed` the row has only what is counted.
Fitness fitnessOf(const KernelView &view, llvm::ArrayRef<Finding> findings, bool isTimed);
/// Adds another recorded launch of the same instance. The times become means; the rest is the longer launch's.
void addLaunch(Fitness &row, const Fitness &other);

std::vector<Fitness> fitnessOfLibraryCalls(const HostView &view);

} // namespace warplint

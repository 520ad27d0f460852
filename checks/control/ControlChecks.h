#pragma once

#include "checks/core/Check.h"

namespace warplint {

std::vector<Diagnosis> checkDivergentBranch(const KernelView &view);
std::vector<Diagnosis> checkDivergentLoop(const KernelView &view);
std::vector<Diagnosis> checkDivergentBarrier(const KernelView &view);

using BranchEvidence = Evidence<BranchObservation>;

/// Gives the finding the gain of these sites' leaving no lane idle.
void weighIdling(const KernelView &view, Diagnosis &finding, llvm::ArrayRef<BranchEvidence> sites);

/// Real data may well keep a warp together, so a split that data decides must promise this much to be a warning.
constexpr double kLeastSpeedupForData = 1.5;

} // namespace warplint

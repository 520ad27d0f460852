#pragma once

#include "checks/core/Check.h"

namespace warplint {

std::vector<Finding> checkUncoalescedAccess(const KernelView &view);
std::vector<Finding> checkBankConflict(const KernelView &view);
std::vector<Finding> checkPointerChasing(const KernelView &view);
std::vector<Finding> checkContendedAtomic(const KernelView &view);
std::vector<Finding> checkRedundantAccess(const KernelView &view);
std::vector<Finding> checkNarrowAccess(const KernelView &view);
std::vector<Finding> checkSharedRace(const KernelView &view);
std::vector<Finding> checkEmulatedAtomic(const KernelView &view);

using AccessEvidence = Evidence<AccessObservation>;

/// One finding for accesses with one cause and one cure. It stands at the most costly, which `group` gets at its
/// front, and has the speed-up of fixing them all.
Finding findingForGroup(const KernelView &view, std::vector<AccessEvidence> &group);

} // namespace warplint

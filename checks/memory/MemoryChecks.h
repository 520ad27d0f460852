#pragma once

#include "checks/core/Check.h"

namespace warplint {

std::vector<Diagnosis> checkUncoalescedAccess(const KernelView &view);
std::vector<Diagnosis> checkBankConflict(const KernelView &view);
std::vector<Diagnosis> checkPointerChasing(const KernelView &view);
std::vector<Diagnosis> checkContendedAtomic(const KernelView &view);
std::vector<Diagnosis> checkRedundantAccess(const KernelView &view);
std::vector<Diagnosis> checkNarrowAccess(const KernelView &view);
std::vector<Diagnosis> checkSharedRace(const KernelView &view);
std::vector<Diagnosis> checkEmulatedAtomic(const KernelView &view);

using AccessEvidence = Evidence<AccessObservation>;

/// One finding for accesses with one cause and one cure. It stands at the most costly, which `group` gets at its
/// front, and has the speed-up of fixing them all.
Diagnosis findingForGroup(const KernelView &view, std::vector<AccessEvidence> &group);

} // namespace warplint

#include "checks/analysis/Registry.h"

#include "checks/control/ControlChecks.h"
#include "checks/fix/Fixes.h"
#include "checks/host/HostChecks.h"
#include "checks/memory/MemoryChecks.h"
#include "checks/resources/ResourceChecks.h"
#include "checks/tensor/TensorChecks.h"

namespace warplint {

const std::vector<Check> &allChecks() {
  static const std::vector<Check> checks{
      {CheckId::UncoalescedAccess,
       checkUncoalescedAccess,
       nullptr,
       {swapAxes, strideOverGrid, giveEachItemAWarp, giveEachItemAFewLanes, assumeAlignment, moveTableToGlobal,
        alignArray},
       {swapDimensions, reorderCollapsedLoops, collapseLoops}},
      {CheckId::BankConflict,
       checkBankConflict,
       nullptr,
       {padSharedTile, swizzleSharedArray},
       {padSharedTile, padLocalAccessor}},
      {CheckId::DivergentBranch, checkDivergentBranch},
      {CheckId::DivergentLoop, checkDivergentLoop},
      {CheckId::DivergentBarrier, checkDivergentBarrier},
      {CheckId::PointerChasing, checkPointerChasing},
      {CheckId::TensorCoreLayout, checkInstructionLayout, checkLibraryLayout},
      {CheckId::TensorCorePrecision, nullptr, checkTensorCorePrecision},
      {CheckId::TensorCoreUnused, checkTensorCoreUnused},
      {CheckId::DoublePrecision, checkDoublePrecision, nullptr, {makeConstantsFloat}, {makeConstantsFloat}},
      {CheckId::LocalMemory, checkLocalMemory},
      {CheckId::LowOccupancy,
       checkLowOccupancy,
       nullptr,
       {enlargeGrid, spreadLoopOverBlocks, resizeBlocks, dropIdleBlocks}},
      {CheckId::SerialWork,
       checkSerialWork,
       nullptr,
       {sumInRegisters, spreadLoopOverBlocks, giveEachItemAWarp, giveEachItemAFewLanes, giveLoopToFirstWarp,
        restrictPointers}},
      {CheckId::ContendedAtomic, checkContendedAtomic, nullptr, {sumBeforeAtomic}},
      {CheckId::RedundantAccess, checkRedundantAccess, nullptr, {restrictPointers, sumInRegisters}},
      {CheckId::NarrowAccess, checkNarrowAccess, nullptr, {widenAccesses}},
      {CheckId::HostStall, nullptr, checkHostStall},
      {CheckId::UnfusedLaunches, nullptr, checkUnfusedLaunches},
      {CheckId::SharedRace, checkSharedRace},
      {CheckId::IntegerDivision, checkIntegerDivision},
      {CheckId::EmulatedAtomic, checkEmulatedAtomic},
      {CheckId::CostlyMath, checkCostlyMath},
  };
  return checks;
}

} // namespace warplint

#include "checks/analysis/Registry.h"

#include "checks/control/ControlChecks.h"
#include "checks/host/HostChecks.h"
#include "checks/memory/MemoryChecks.h"
#include "checks/resources/ResourceChecks.h"
#include "checks/tensor/TensorChecks.h"

namespace warplint {

const std::vector<Check> &allChecks() {
  static const std::vector<Check> checks{
      {CheckId::UncoalescedAccess, checkUncoalescedAccess},
      {CheckId::BankConflict, checkBankConflict},
      {CheckId::DivergentBranch, checkDivergentBranch},
      {CheckId::DivergentLoop, checkDivergentLoop},
      {CheckId::DivergentBarrier, checkDivergentBarrier},
      {CheckId::PointerChasing, checkPointerChasing},
      {CheckId::TensorCoreLayout, checkInstructionLayout, checkLibraryLayout},
      {CheckId::TensorCorePrecision, nullptr, checkTensorCorePrecision},
      {CheckId::TensorCoreUnused, checkTensorCoreUnused},
      {CheckId::DoublePrecision, checkDoublePrecision},
      {CheckId::LocalMemory, checkLocalMemory},
      {CheckId::LowOccupancy, checkLowOccupancy},
      {CheckId::SerialWork, checkSerialWork},
      {CheckId::ContendedAtomic, checkContendedAtomic},
      {CheckId::RedundantAccess, checkRedundantAccess},
      {CheckId::NarrowAccess, checkNarrowAccess},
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

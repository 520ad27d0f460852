#include "checks/Registry.h"

#include "checks/control/ControlChecks.h"
#include "checks/fix/Fixes.h"
#include "checks/memory/MemoryChecks.h"
#include "checks/resources/ResourceChecks.h"
#include "checks/tensor/TensorChecks.h"

namespace warplint {

const std::vector<Check> &allChecks() {
  static const std::vector<Check> checks{
      {"uncoalesced-access", checkUncoalescedAccess, nullptr, {swapAxes, strideOverGrid}},
      {"bank-conflict", checkBankConflict, nullptr, {padSharedTile}},
      {"divergent-branch", checkDivergentBranch},
      {"divergent-loop", checkDivergentLoop},
      {"divergent-barrier", checkDivergentBarrier},
      {"pointer-chasing", checkPointerChasing},
      {"tensor-core-layout", checkInstructionLayout, checkLibraryLayout},
      {"tensor-core-precision", nullptr, checkTensorCorePrecision},
      {"tensor-core-unused", checkTensorCoreUnused},
      {"double-precision", checkDoublePrecision, nullptr, {makeConstantsFloat}},
      {"local-memory", checkLocalMemory},
      {"low-occupancy", checkLowOccupancy},
  };
  return checks;
}

std::vector<llvm::StringRef> checkNames() {
  std::vector<llvm::StringRef> names;
  for (const Check &check : allChecks())
    names.push_back(check.name);
  return names;
}

} // namespace warplint

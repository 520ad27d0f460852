#include "checks/control/ControlChecks.h"

namespace warplint {

void weighIdling(const KernelView &view, Diagnosis &finding, llvm::ArrayRef<BranchEvidence> sites) {
  Cure cure;
  for (const BranchEvidence &site : sites)
    cure.evened.insert(site.site);
  view.weigh(finding, sites.front().runs(), cure);
}

} // namespace warplint

#include "checks/memory/MemoryChecks.h"

namespace warplint {

Finding findingForGroup(const KernelView &view, std::vector<AccessEvidence> &group) {
  const auto cost = [](const AccessEvidence &access) {
    return std::lround(access.seen().actual - access.seen().ideal);
  };
  std::iter_swap(group.begin(), llvm::max_element(group, [&](const AccessEvidence &a, const AccessEvidence &b) {
                   return cost(a) < cost(b);
                 }));
  const AccessEvidence &worst = group.front();
  Finding finding = view.findingAt(worst.site, worst.run());
  finding.predicted = {worst.seen().actual / worst.seen().understood, worst.seen().ideal / worst.seen().understood};
  Cure cure;
  for (const AccessEvidence &access : group)
    cure.ideal.insert(access.site);
  view.weigh(finding, worst.runs(), cure);
  // One block that is sized by its arguments sets up a small table, in less time than its launch takes.
  const Scenario &scenario = worst.run().scenario;
  const bool isSetUp = scenario.blockSampled && scenario.grid == Dim3{1, 1, 1} &&
                       worst.seen().requests <= static_cast<double>(scenario.threads()) / view.target.warpSize;
  if (isSetUp)
    finding.severity = Severity::Note;
  for (const AccessEvidence &other : llvm::drop_begin(group))
    view.addSite(finding, other.site);
  llvm::sort(finding.also);
  return finding;
}

} // namespace warplint

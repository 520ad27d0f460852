#include "checks/memory/MemoryChecks.h"

namespace warplint {

namespace {

/// A line that reads a value which the compiler may have at hand has the same index, and needs the same edit.
void addLinesOfHeldValues(const KernelView &view, const AccessEvidence &worst, Diagnosis &finding) {
  const Trace &trace = worst.run().traces.front();
  llvm::DenseSet<int64_t> addresses;
  llvm::DenseSet<SiteId> held;
  for (const Event &event : trace.events) {
    if (!event.isAccess() || trace.accessOf(event).space != Space::Global)
      continue;
    const int64_t address = trace.accessOf(event).address.number & (INT64_MAX >> 1);
    if (llvm::is_contained(finding.sites, event.site))
      addresses.insert(address);
    else if (trace.accessOf(event).isElided && addresses.contains(address) &&
             !worst.run().accesses.contains(event.site) && view.matches(event.site, clang::ast_matchers::expr()) &&
             held.insert(event.site).second)
      view.addSite(finding, event.site);
  }
}

} // namespace

Diagnosis findingForGroup(const KernelView &view, std::vector<AccessEvidence> &group) {
  const auto cost = [](const AccessEvidence &access) {
    return std::lround(access.seen().actual - access.seen().ideal);
  };
  std::iter_swap(group.begin(), llvm::max_element(group, [&](const AccessEvidence &a, const AccessEvidence &b) {
                   return cost(a) < cost(b);
                 }));
  const AccessEvidence &worst = group.front();
  Diagnosis finding = view.findingFor(group);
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
    finding.caveat = Caveat::Small;

  addLinesOfHeldValues(view, worst, finding);
  llvm::sort(finding.also);
  return finding;
}

} // namespace warplint

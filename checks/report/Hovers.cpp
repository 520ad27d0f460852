#include "checks/report/Hovers.h"

#include "checks/ast/Source.h"
#include "checks/program/Offload.h"
#include "checks/target/Rates.h"

namespace warplint {
namespace {

std::string describePattern(const AccessObservation &access) {
  if (access.understood == 0)
    return "its addresses are not understood";
  const AccessObservation::Example &example = access.worst;
  const std::string spread = access.from.isLaneData()          ? "at addresses that data decides"
                             : !access.from.followsThread()    ? "all at one address"
                             : example.stride == 0             ? "unevenly spread"
                             : example.stride == example.width ? "side by side"
                                                               : llvm::formatv("{0} bytes apart", example.stride).str();
  const llvm::StringRef unit = access.space == Space::Global   ? "sectors"
                               : access.space == Space::Shared ? "wavefronts"
                                                               : "addresses";
  std::string text = llvm::formatv("lanes of {0} bytes, {1}; {2} {3} a request where {4} would do", example.width,
                                   spread, formatCount(access.actual / access.understood), unit,
                                   formatCount(access.ideal / access.understood));
  if (!example.lanes.empty())
    text += access.space == Space::Shared ? "\nbank by lane:" : "\nsector by lane:";
  for (const int place : example.lanes)
    text += place < 0 ? " -" : " " + std::to_string(place);
  return text;
}

} // namespace

std::vector<Remark> hoversOf(const KernelView &view) {
  const Observations &run = view.exploration.plainRuns().front();
  const Estimate estimate = view.estimate(run);
  const std::string time =
      llvm::formatv("about {0} µs on the {1}{2}", formatCount(estimate.microseconds + view.target.rates.kernelOverhead),
                    view.target.gpu.name, run.isSized() ? "" : " at assumed sizes");
  std::vector<Remark> hovers{
      {placeOf(authorOf(view.kernel).getLocation(), view.ast()),
       llvm::formatv("`{0}`: {1}, bound by {2}", kernelNameOf(view.kernel), time, nameOf(estimate.bound()))}};
  for (const auto &[site, access] : run.accesses) {
    if (!isUserCode(view.site(site).range.getBegin(), view.ast()))
      continue;
    const auto share = estimate.shares.find(site);
    hovers.push_back({view.placeOf(site),
                      llvm::formatv("{0} {1}, {2:P0} of the kernel's time: {3}",
                                    access.kind == Event::Kind::Load ? "reads" : "writes", view.nameOf(access.region),
                                    share == estimate.shares.end() ? 0 : share->second, describePattern(access))});
  }
  return hovers;
}

} // namespace warplint

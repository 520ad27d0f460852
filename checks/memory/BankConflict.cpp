#include "checks/memory/MemoryChecks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

std::string listLanes(LaneMask mask) {
  std::vector<std::string> lanes;
  for (; mask != 0; mask &= mask - 1)
    lanes.push_back(std::to_string(std::countr_zero(mask)));
  if (lanes.size() > 4)
    lanes = {lanes[0], lanes[1], "...", lanes.back()};
  return llvm::join(lanes, ", ");
}

std::string cureFor(const KernelView &view, const AccessEvidence &evidence) {
  const AccessObservation &access = evidence.seen();
  if (access.from.isLaneData())
    return "the banks depend on the data; a copy for each lane, indexed `[value][lane]`, has no conflicts";
  if (access.isFragment)
    return "pad each row, by a multiple of 16 bytes as $matrix requires, and pass the new pitch as `ldm`";
  if (view.matches(evidence.site, memberExpr()))
    return "keep each field in an array of its own, or pad the struct to an odd number of words";
  if (access.worst.stride >= view.target.lineBytes / 2)
    return "pad each row by one element (16 bytes under vector accesses), swizzle the column with the row, or "
           "let the lanes run along a row";
  return "let neighbouring lanes use neighbouring elements, or skip one word in every 32";
}

} // namespace

std::vector<Diagnosis> checkBankConflict(const KernelView &view) {
  const auto conflicts = [&](const Observations &, const AccessObservation &seen) {
    // Whether lanes collide turns on a run-time stride's low bits, of which a sample says nothing.
    return seen.understood > 0 && seen.ratio() >= view.thresholds.ratio && !seen.from.hasOpenStride();
  };
  std::map<std::pair<RegionId, bool>, std::vector<AccessEvidence>> groups;
  for (const AccessEvidence &access : view.evidence(&Observations::accesses, expr()))
    if (view.region(access.seen().region).space == Space::Shared && access.always(conflicts))
      groups[{access.seen().region, access.seen().from.isLaneData()}].push_back(access);

  std::vector<Diagnosis> findings;
  for (std::vector<AccessEvidence> &group : llvm::make_second_range(groups)) {
    Diagnosis finding = findingForGroup(view, group);
    const AccessEvidence &worst = group.front();
    const AccessObservation &access = worst.seen();
    // Random banks collide about three or four deep; more than that is the layout's doing.
    constexpr double kRandomConflicts = 6;
    if (access.from.isLaneData() && access.ratio() < kRandomConflicts)
      finding.caveat = Caveat::Inherent;

    const Prediction predicted = finding.predicted.value_or(Prediction{});
    finding.cause = access.from.isLaneData() ? Cause::Data : Cause::Stride;
    const int ways = std::popcount(access.worst.conflictingLanes);
    finding.message = llvm::formatv(
        "{0} of {1} has a{5} {2}-way bank conflict: {3} wavefronts a request where {4} would do",
        view.site(worst.site).kind == Site::Kind::Store ? "write" : "read", view.nameOf(access.region), ways,
        formatCount(predicted.actual), formatCount(predicted.ideal), ways == 8 || ways == 11 || ways == 18 ? "n" : "");
    std::string detail =
        llvm::formatv("lanes {0} meet in bank {1}", listLanes(access.worst.conflictingLanes), access.worst.bank);
    if (access.worst.stride != 0 && !access.isFragment)
      detail += llvm::formatv(", with {0}-byte accesses {1} bytes apart", access.worst.width, access.worst.stride);
    finding.notes.insert(finding.notes.begin(), {finding.place, detail});
    finding.help = view.language().vocabulary().fill(cureFor(view, worst));
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace warplint

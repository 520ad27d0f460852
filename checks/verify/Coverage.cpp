#include "checks/verify/Coverage.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

/// A hash of all in an input but its data.
uint64_t hashOfSizes(const Input &input, const Interface &interface) {
  uint64_t hash = mix(input.isRepeated, mix(input.shapes[kOld].blocks(), input.shapes[kOld].threads()));
  for (const auto [slot, number] : llvm::zip(interface.slots, input.numbers))
    hash = slot.kind == Interface::Slot::Kind::Real ? hash : mix(hash, std::bit_cast<uint64_t>(number));
  for (const int64_t size : llvm::make_second_range(input.scale))
    hash = mix(hash, size);
  return hash;
}

} // namespace

bool Coverage::Goal::isSeenIn(const Outcome &outcome) const {
  const std::vector<Outcomes> &seen = outcome.records[side].sites;
  return site < seen.size() && (seen[site].seen >> holds & 1) != 0;
}

Coverage::Coverage(const Interface &interface) : interface(interface) {
  for (const Side side : {kOld, kNew}) {
    sites[side].resize(interface.programs[side]->sites.size());
    for (const Site &site : interface.programs[side]->sites)
      keys[side].insert(site.keys.begin(), site.keys.end());
  }
}

bool Coverage::add(const Input &input, const Outcome &outcome, bool isWhole) {
  bool isNews = false;
  hasRunUnscaled |= isWhole && input.scale.empty();
  const uint64_t sizes = hashOfSizes(input, interface);
  for (const Side side : {kOld, kNew})
    for (const auto [progress, run, site] :
         llvm::zip(sites[side], outcome.records[side].sites, interface.programs[side]->sites)) {
      Outcomes &all = progress.outcomes;
      if (run.seen == 0)
        continue;
      all.isFromData |= run.isFromData;
      if (!isWhole) {
        if ((run.seen & ~(all.seen | progress.seenInSamples)) != 0 || (run.gap < all.gap && !progress.sample))
          progress.sample = input;
        progress.seenInSamples |= run.seen;
        progress.vouchedFor |= outcome.isDecisive ? run.seen : 0;
        progress.isSampleCutShort |= outcome.records[side].isCutShort;
        progress.sampleGap = std::min(progress.sampleGap, run.gap);
        continue;
      }
      isNews |= (run.seen & ~all.seen) != 0;
      all.seen |= run.seen;
      // A block that was not run may have the very index.
      progress.seenInSamples |= input.extent != Input::Extent::Whole && site.isEquality ? 2 : 0;
      if (all.seen == 3)
        continue;
      all.isFromData |= progress.gaps.try_emplace(sizes, run.gap).first->second != run.gap;
      if (run.gap < all.gap || !progress.best)
        std::tie(all.gap, all.operands, progress.best) = std::tie(run.gap, run.operands, input);
    }
  return isNews;
}

std::vector<Coverage::Goal> Coverage::goals() const {
  std::vector<Goal> goals;
  for (const Side side : {kNew, kOld})
    for (const auto [index, progress] : llvm::enumerate(sites[side])) {
      const uint8_t seen = progress.outcomes.seen != 0 ? progress.outcomes.seen : progress.vouchedFor;
      if (const Goal goal{side, static_cast<unsigned>(index), seen == 1};
          (seen == 1 || seen == 2) && siteOf(goal).needs[goal.holds] != Need::Never)
        goals.push_back(goal);
    }
  return goals;
}

bool Coverage::matters(const Goal &goal) const {
  const Need need = siteOf(goal).needs[goal.holds];
  return need == Need::Always || (need != Need::Wished && !hasTwin(goal.side, siteOf(goal), goal.holds) &&
                                  (need == Need::IfChanged || goal.side == kNew));
}

bool Coverage::isOpen(const Goal &goal) const {
  const Progress &progress = progressOf(goal);
  if (!matters(goal) || isSeen(goal) || (progress.vouchedFor >> goal.holds & 1) != 0)
    return false;
  // A full-size sample has the first and the last of an index, so it settles whether that stays below a constant.
  const bool isApproached = progress.sampleGap < progress.outcomes.gap && progress.best &&
                            (interface.hasSizes() || siteOf(goal).isEquality || progress.isSampleCutShort);
  // Any index between them may be the one that an equality asks for.
  const auto hasOtherGap = [&](double gap) { return gap != progress.outcomes.gap && std::isfinite(gap); };
  const bool mayBeMet =
      siteOf(goal).isEquality && goal.holds && !hasRunUnscaled &&
      (hasOtherGap(progress.sampleGap) || llvm::any_of(llvm::make_second_range(progress.gaps), hasOtherGap));
  return progress.outcomes.isFromData || mayBeMet || isApproached || (progress.seenInSamples >> goal.holds & 1) != 0;
}

bool Coverage::doesDataDecide() const {
  return llvm::any_of(llvm::concat<const Progress>(sites[kOld], sites[kNew]),
                      [](const Progress &site) { return site.outcomes.isFromData; });
}

std::vector<Value> Coverage::thresholds(bool ofData, bool onlyChanged) const {
  std::map<double, Value> found;
  for (const Side side : {kOld, kNew})
    for (const auto [site, progress] : llvm::zip(interface.programs[side]->sites, sites[side]))
      if (site.threshold && std::isfinite(site.threshold->real()) && progress.outcomes.seen != 0 &&
          progress.outcomes.isFromData == ofData &&
          !(onlyChanged && (hasTwin(side, site, false) || hasTwin(side, site, true))))
        found.try_emplace(site.threshold->real(), *site.threshold);
  const auto values = llvm::make_second_range(found);
  return {values.begin(), values.end()};
}

} // namespace warplint::verify

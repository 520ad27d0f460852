#include "checks/warp/run/Sites.h"

namespace warplint {

SiteId Sites::idOf(const Site &site) {
  const auto [entry, isNew] = siteIds.try_emplace({site.range.getBegin(), site.range.getEnd(), site.context,
                                                   static_cast<unsigned>(site.kind) + (unsigned{site.part} << 8)},
                                                  sites.size());
  if (isNew)
    sites.push_back(site);
  return entry->second;
}

ContextId Sites::enter(ContextId caller, const clang::Expr &call) {
  const auto [entry, isNew] =
      contextIds.try_emplace({caller, call.getExprLoc(), call.getEndLoc()}, contexts.size() + 1);
  if (isNew)
    contexts.push_back({caller, &call});
  return entry->second;
}

std::vector<const clang::Expr *> Sites::callsTo(SiteId id) const {
  std::vector<const clang::Expr *> calls;
  for (ContextId context = sites[id].context; context != 0; context = contexts[context - 1].caller)
    calls.push_back(contexts[context - 1].call);
  return calls;
}

RegionId Sites::idOf(Region region) {
  const auto locationOf = [](const Region &r) {
    return r.variable ? r.variable->getLocation() : clang::SourceLocation();
  };
  const auto found = llvm::find_if(regions, [&](const Region &known) {
    return known.space == region.space && known.name == region.name && known.namesakes == region.namesakes &&
           locationOf(known) == locationOf(region);
  });
  const auto id = static_cast<RegionId>(found - regions.begin() + kFirstRegion);
  if (found == regions.end())
    regions.push_back(std::move(region));
  return id;
}

int64_t Sites::baseOf(RegionId id) const { return int64_t{id} << (region(id).space == Space::Shared ? 20 : 48); }

} // namespace warplint

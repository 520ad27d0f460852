#include "checks/measure/Races.h"

#include "checks/measure/Paths.h"

#include <llvm/ADT/DenseMap.h>

namespace warplint {
namespace {

constexpr int64_t kWord = 4;

/// What one warp does between two points at which the block may be in step.
struct Stretch {
  const Trace *trace;
  SiteId opening;
  llvm::SmallVector<const Event *> loads, stores;
  /// Where each site is first met.
  std::map<SiteId, EventId> firsts;
};

std::vector<Stretch> stretchesOf(const Trace &trace) {
  const llvm::BitVector doubtful = doubtfulEventsOf(trace);
  // The iterations that were not run lie between a loop's last one and what follows it.
  llvm::BitVector gaps(trace.events.size() + 1);
  for (const Loop &loop : trace.loops)
    if (!loop.iterations.empty() && (!loop.isDecided || *llvm::max_element(loop.trips) > std::ssize(loop.iterations)) &&
        llvm::any_of(llvm::ArrayRef(trace.events).slice(loop.iterations.front(), loop.end - loop.iterations.front()),
                     [](const Event &event) { return event.kind == Event::Kind::Barrier; }))
      gaps.set(loop.end);
  std::vector<Stretch> stretches{{&trace, kNoSite}};
  for (const Event &event : trace.events) {
    if (gaps[trace.idOf(event)])
      stretches.push_back({&trace, kNoSite});
    if (event.kind == Event::Kind::Barrier || event.kind == Event::Kind::Instruction)
      stretches.push_back({&trace, event.site});
    if (!event.isAccess() || event.kind == Event::Kind::Atomic)
      continue;
    const Access &access = trace.accessOf(event);
    if (access.space != Space::Shared || !access.isUsed || !access.isMergeable || doubtful[trace.idOf(event)] ||
        !access.address.from.isExact() || access.address.from.isSampled())
      continue;
    (event.kind == Event::Kind::Load ? stretches.back().loads : stretches.back().stores).push_back(&event);
    stretches.back().firsts.try_emplace(event.site, trace.idOf(event));
  }
  return stretches;
}

/// Calls `visit` with each lane, each word that it touches, and the bytes of that word.
template <typename Visit> void forEachWord(const Trace &trace, const Event &event, Visit visit) {
  const Access &access = trace.accessOf(event);
  const Value address = trace.valueOf(access.address);
  for (LaneMask rest = event.lanes; rest != 0; rest = address.lanes ? rest & (rest - 1) : 0) {
    const unsigned lane = std::countr_zero(rest);
    const int64_t at = address.at(lane) & (INT64_MAX >> 1);
    for (int64_t done = 0; done < access.width; done += kWord)
      visit(lane, (at + done) / kWord, ((1U << std::min<unsigned>(access.width, kWord)) - 1) << at % kWord);
  }
}

bool isWriteLater(const Stretch &writer, SiteId write, const Stretch &reader, SiteId read) {
  for (const Stretch *both : {&writer, &reader})
    if (both->firsts.contains(write) && both->firsts.contains(read))
      return both->firsts.at(write) > both->firsts.at(read);
  return false;
}

void findRaces(llvm::ArrayRef<const Stretch *> warps, std::map<SiteId, Race> &races) {
  struct Writers {
    const Stretch *first;
    Race::Side side;
    unsigned bytes;
    uint64_t warps = 0;
  };
  llvm::DenseMap<int64_t, Writers> written;
  for (const Stretch *stretch : warps)
    for (const Trace &trace = *stretch->trace; const Event *store : stretch->stores)
      forEachWord(trace, *store, [&](unsigned lane, int64_t word, unsigned bytes) {
        written.try_emplace(word, Writers{stretch, {store->site, trace.warp * trace.width + lane}, bytes})
            .first->second.warps |= uint64_t{1} << trace.warp;
      });
  for (const Stretch *stretch : warps.take_front(written.empty() ? 0 : warps.size()))
    for (const Trace &trace = *stretch->trace; const Event *load : stretch->loads)
      forEachWord(trace, *load, [&](unsigned lane, int64_t word, unsigned bytes) {
        // Where the reader's warp writes there too, all warps mostly write the same.
        const auto found = written.find(word);
        if (found == written.end() || (found->second.bytes & bytes) == 0 || hasLane(found->second.warps, trace.warp))
          return;
        const Race race{found->second.side,
                        {load->site, trace.warp * trace.width + lane},
                        isWriteLater(*found->second.first, found->second.side.site, *stretch, load->site),
                        trace.accessOf(*load).address.from.region,
                        word * kWord + std::countr_zero(found->second.bytes & bytes)};
        races.try_emplace(race.isWriteLater ? race.write.site : race.read.site, race);
      });
}

} // namespace

std::map<SiteId, Race> measureRaces(llvm::ArrayRef<Trace> traces) {
  std::vector<std::vector<Stretch>> warps;
  for (const Trace &trace : traces)
    if (trace.gap.empty() && !trace.isContradicted)
      warps.push_back(stretchesOf(trace));
  std::map<SiteId, Race> races;
  for (size_t index = 0; warps.size() > 1; ++index) {
    // A warp that ran other iterations than the first is no longer known to be in step with it.
    const SiteId opening = warps.front()[index].opening;
    std::erase_if(warps, [&](const std::vector<Stretch> &own) { return own[index].opening != opening; });
    findRaces(llvm::to_vector(llvm::map_range(warps, [&](const std::vector<Stretch> &own) { return &own[index]; })),
              races);
    std::erase_if(warps, [&](const std::vector<Stretch> &own) { return own.size() == index + 1; });
  }
  return races;
}

} // namespace warplint

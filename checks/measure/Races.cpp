#include "checks/measure/Races.h"

#include "checks/measure/Paths.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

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

bool endsStretch(const Event &event) {
  return event.kind == Event::Kind::Barrier || event.kind == Event::Kind::Instruction;
}

/// Whether only data chooses the address, with no offset of the thread's own.
bool isLookup(const Provenance &address) { return address.isLoaded() && address.step.size == 0; }

/// An atomic, or a store to a place that only data chooses, as of a flag.
bool isUpdate(const Event &event, const Access &access) {
  const Provenance &from = access.address.from;
  return event.kind == Event::Kind::Atomic ||
         (event.kind == Event::Kind::Store && access.isMergeable && from.isLaneData() && isLookup(from));
}

void addTo(Stretch &stretch, const Event &event, const llvm::BitVector &doubtful) {
  if (!event.isAccess())
    return;
  const Access &access = stretch.trace->accessOf(event);
  const Provenance &from = access.address.from;
  // An update counts as a reader of what plain stores have set up, wherever data sends it.
  const bool isKnown = isUpdate(event, access) ? from.isUnderstood() : access.isMergeable && from.isExact();
  if (access.space != Space::Shared || !access.isUsed || !isKnown || doubtful[stretch.trace->idOf(event)] ||
      from.isSampled())
    return;
  (event.kind == Event::Kind::Store && !isUpdate(event, access) ? stretch.stores : stretch.loads).push_back(&event);
  stretch.firsts.try_emplace(event.site, stretch.trace->idOf(event));
}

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
    if (endsStretch(event))
      stretches.push_back({&trace, event.site});
    addTo(stretches.back(), event, doubtful);
  }
  return stretches;
}

/// Where the warp would go on, had data sent all of the block the other way; `kNoEvent` if that is not known.
EventId bypassOf(const Trace &trace, const Event &event) {
  const Branch &branch = trace.branches[event.detail];
  if (branch.isSwitch || branch.isDecided || !branch.from.isLoaded() || branch.from.splitsLanes() || event.isOnTheSide)
    return kNoEvent;
  for (const Branch::Arm &arm : branch.arms)
    if (arm.lanes == 0 && arm.onlyContinues)
      for (const Event &later : llvm::drop_begin(trace.events, trace.idOf(event)))
        if (later.site == branch.loop && (later.kind == Event::Kind::Iteration || later.kind == Event::Kind::Loop))
          return later.kind == Event::Kind::Iteration ? trace.idOf(later) : kNoEvent;
  return branch.arms[1].lanes == 0 && branch.arms[1].isEmpty && !branch.arms[0].endsInJump ? branch.arms[0].end
                                                                                           : kNoEvent;
}

/// For each branch that may lead past a barrier: from the barrier ahead of it, by that way, to the next.
std::map<SiteId, Stretch> bypassesOf(const Trace &trace) {
  std::map<SiteId, Stretch> stretches;
  const llvm::BitVector doubtful = doubtfulEventsOf(trace);
  const llvm::ArrayRef<Event> events = trace.events;
  for (const Event &event : events) {
    const EventId id = trace.idOf(event),
                  resumed = event.kind == Event::Kind::Branch && !doubtful[id] && !stretches.contains(event.site)
                                ? bypassOf(trace, event)
                                : kNoEvent;
    if (resumed <= id || llvm::none_of(events.slice(id, resumed - id), endsStretch))
      continue;
    Stretch &stretch = stretches[event.site] = {&trace, event.site};
    const llvm::ArrayRef<Event> before = events.take_front(id);
    for (const llvm::ArrayRef<Event> part :
         {before.take_back(llvm::find_if(llvm::reverse(before), endsStretch) - before.rbegin()),
          events.drop_front(resumed).take_until(endsStretch)})
      for (const Event &own : part)
        addTo(stretch, own, doubtful);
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

/// Completes a race with the order of its sides in the program.
void order(Race &race, const Stretch &writer, const Stretch &reader) {
  for (const Stretch *both : {&writer, &reader})
    if (both->firsts.contains(race.write.site) && both->firsts.contains(race.read.site)) {
      const EventId write = both->firsts.at(race.write.site), read = both->firsts.at(race.read.site);
      race.isWriteLater = write > read;
      race.isInNextPass = llvm::any_of(both->trace->loops, [&](const Loop &loop) {
        const auto passOf = [&](EventId id) {
          return llvm::upper_bound(loop.iterations, id) - loop.iterations.begin();
        };
        return passOf(std::min(write, read)) > 0 && std::max(write, read) < loop.end && passOf(write) != passOf(read);
      });
      return;
    }
}

void findRaces(llvm::ArrayRef<const Stretch *> warps, SiteId bypass, std::map<SiteId, Race> &races) {
  struct Writers {
    const Stretch *first;
    Race::Side side;
    unsigned bytes;
    RegionId region;
    uint64_t warps = 0;
  };
  llvm::MapVector<int64_t, Writers> written;
  for (const Stretch *stretch : warps)
    for (const Trace &trace = *stretch->trace; const Event *store : stretch->stores)
      forEachWord(trace, *store, [&](unsigned lane, int64_t word, unsigned bytes) {
        written
            .try_emplace(word, Writers{stretch,
                                       {store->site, trace.warp * trace.width + lane},
                                       bytes,
                                       trace.accessOf(*store).address.from.region})
            .first->second.warps |= uint64_t{1} << trace.warp;
      });
  for (const Stretch *stretch : warps.take_front(written.empty() ? 0 : warps.size()))
    for (const Trace &trace = *stretch->trace; const Event *load : stretch->loads)
      forEachWord(trace, *load, [&](unsigned lane, int64_t word, unsigned bytes) {
        const Provenance &from = trace.accessOf(*load).address.from;
        auto *found = written.find(isLookup(from) ? from.withoutData() / kWord : word);
        // Data may pick any entry of its table, which is what the store to the first entry sets up.
        if (isLookup(from) && found != written.end())
          found = std::find_if(found, written.end(), [&, setter = found->second.side.site](const auto &own) {
            return own.second.side.site == setter && !hasLane(own.second.warps, trace.warp);
          });
        // Where the reader's warp writes there too, all warps mostly write the same.
        if (found == written.end() || (found->second.bytes & bytes) == 0 || hasLane(found->second.warps, trace.warp) ||
            found->second.region != from.region)
          return;
        Race race{.write = found->second.side,
                  .read = {load->site, trace.warp * trace.width + lane},
                  .isUpdate = load->kind != Event::Kind::Load,
                  .bypass = bypass,
                  .region = from.region,
                  .address = found->first * kWord + std::countr_zero(found->second.bytes & bytes)};
        order(race, *found->second.first, *stretch);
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
              kNoSite, races);
    std::erase_if(warps, [&](const std::vector<Stretch> &own) { return own.size() == index + 1; });
  }
  std::map<SiteId, std::vector<Stretch>> bypasses;
  for (const Trace &trace : traces)
    if (trace.gap.empty() && !trace.isContradicted)
      for (auto &[site, stretch] : bypassesOf(trace))
        bypasses[site].push_back(std::move(stretch));
  for (const auto &[site, stretches] : bypasses)
    findRaces(llvm::to_vector(llvm::make_pointer_range(stretches)), site, races);
  return races;
}

bool lanesPassValues(const Trace &trace) {
  llvm::DenseMap<int64_t, LaneMask> storers;
  for (const Event &event : trace.events) {
    const bool isStore = event.kind == Event::Kind::Store;
    const Access *access = isStore || event.kind == Event::Kind::Load ? &trace.accessOf(event) : nullptr;
    if (!access || access->space != Space::Global || access->isUncertain || !access->address.from.isExact() ||
        (!isStore && storers.empty()))
      continue;
    const Value addresses = trace.valueOf(access->address);
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1) {
      const unsigned lane = std::countr_zero(rest);
      const int64_t address = addresses.at(lane) & (INT64_MAX >> 1);
      if (isStore)
        storers[address] |= LaneMask{1} << lane;
      else if (const LaneMask lanes = storers.lookup(address); lanes != 0 && !hasLane(lanes, lane))
        return true;
    }
  }
  return false;
}

} // namespace warplint

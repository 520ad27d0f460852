#include "checks/measure/Iterations.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SetOperations.h>

namespace warplint {
namespace {

bool isIndex(const Trace &trace, EventId id, EventId loopStart) {
  const Event &event = trace[id];
  return id <= loopStart || (event.kind == Event::Kind::Arithmetic && event.operands < Operands::Float &&
                             !isOfBits(event.operation) && event.operation != Operation::Multiply &&
                             llvm::all_of(
                                 event.inputs,
                                 [&](EventId input) {
                                   return isIndex(trace, input, std::max<EventId>(loopStart, id > 64 ? id - 64 : 0));
                                 }));
}

bool accumulates(const Event &event) {
  using enum Operation;
  return event.kind == Event::Kind::Branch || (event.kind == Event::Kind::Arithmetic &&
                                               llvm::is_contained({Add, Offset, Select, Compare, FusedProduct, Simple,
                                                                   Narrow, Convert, FromInteger, Round, CountBits},
                                                                  event.operation));
}

/// Whether a load in the last iteration reads what any lane stored in an earlier one, and none has stored since.
bool readsEarlierStore(const Trace &trace, const Loop &loop) {
  llvm::SmallDenseSet<int64_t, 64> stored;
  for (EventId id = loop.iterations.front(); id < loop.end; ++id) {
    const Event &event = trace[id];
    const bool isLast = id > loop.iterations.back();
    if (event.kind != Event::Kind::Store &&
        (event.kind != Event::Kind::Load || !isLast || !trace.accessOf(event).isIssued()))
      continue;
    const Value addresses = trace.valueOf(trace.accessOf(event).address);
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1) {
      const int64_t address = addresses.at(std::countr_zero(rest)) & (INT64_MAX >> 1);
      if (!isLast)
        stored.insert(address);
      else if (stored.erase(address) && event.kind == Event::Kind::Load)
        return true;
    }
  }
  return false;
}

/// For each event of the last iteration but one, whether it takes nothing but indices from the iteration before. The
/// next one may use such a value again, but could as well work it out.
llvm::BitVector steadyEventsOf(const Trace &trace, const Loop &loop, EventId start) {
  const EventId older = loop.iterations.end()[-3], previous = loop.iterations.end()[-2], last = loop.iterations.back();
  llvm::BitVector steady(last - previous);
  for (EventId id = previous + 1; id < last; ++id)
    steady[id - previous] =
        trace[id].kind == Event::Kind::Arithmetic && llvm::all_of(trace[id].inputs, [&](EventId input) {
          return input > previous ? steady.test(input - previous) : input < older || isIndex(trace, input, start);
        });
  return steady;
}

LoopDependence dependenceOf(const Trace &trace, const Loop &loop, EventId start) {
  const EventId previous = loop.iterations.end()[-2], last = loop.iterations.back();
  const llvm::BitVector steady = steadyEventsOf(trace, loop, start);
  LoopDependence dependence = readsEarlierStore(trace, loop) ? LoopDependence::Recurrence : LoopDependence::Independent;
  std::vector<bool> carries(loop.end - last);
  for (EventId id = last + 1; id < loop.end; ++id) {
    const Event &event = trace[id];
    carries[id - last] = llvm::any_of(event.inputs, [&](EventId input) {
      return input > last
                 ? carries[input - last]
                 : input > previous && input < last && !isIndex(trace, input, start) && !steady.test(input - previous);
    });
    if (!carries[id - last] || event.kind == Event::Kind::Iteration)
      continue;
    // A sum that is kept in memory is stored where it was before.
    const bool isStoredAgain =
        event.kind == Event::Kind::Store && (trace.accessOf(event).isElided || trace.accessOf(event).isForcedByAlias);
    dependence = std::max(dependence, accumulates(event) || isStoredAgain ? LoopDependence::Reduction
                                      : event.kind == Event::Kind::Store  ? LoopDependence::Scan
                                                                          : LoopDependence::Recurrence);
  }
  return dependence;
}

} // namespace

std::map<SiteId, LoopObservation> measureIterations(llvm::ArrayRef<Trace> traces) {
  std::map<SiteId, LoopObservation> loops;
  for (const Trace &trace : traces) {
    llvm::DenseSet<SiteId> judged;
    for (const Event &event : trace.events) {
      if (event.kind != Event::Kind::Loop || trace.loops[event.detail].iterations.size() < 3)
        continue;
      const Loop &loop = trace.loops[event.detail];
      LoopObservation &seen = loops[event.site];
      double trips = 0;
      for (const EventId iteration : loop.iterations)
        trips += trace[iteration].weight / event.weight;
      seen.entries += event.weight;
      seen.trips += (trips - seen.trips) * event.weight / seen.entries;
      seen.from.dependOn(loop.from);
      seen.isOnTheSide |= event.isOnTheSide;
      seen.isCountable &= loop.isCountable || loop.countedTrips > 0;
      if (!judged.insert(event.site).second)
        continue;
      seen.dependence = std::max(seen.dependence, dependenceOf(trace, loop, trace.idOf(event)));
      seen.threads += std::popcount(event.lanes) * trace.events.front().weight;
      llvm::SmallDenseSet<RegionId, 8> loaded, stored;
      for (EventId id = trace.idOf(event); id < loop.end; ++id) {
        seen.sites.insert(trace[id].site);
        seen.hasSync |= trace[id].kind == Event::Kind::Barrier || trace[id].kind == Event::Kind::Exchange;
        if (trace[id].isAccess() && trace.accessOf(trace[id]).space == Space::Global)
          (trace[id].kind == Event::Kind::Load ? loaded : stored).insert(trace.accessOf(trace[id]).address.from.region);
      }
      seen.loadsItsOutput |= llvm::set_intersects(loaded, stored);
    }
  }
  return loops;
}

} // namespace warplint

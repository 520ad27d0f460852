#include "checks/measure/Paths.h"

namespace warplint {

llvm::BitVector doubtfulEventsOf(const Trace &trace) {
  llvm::BitVector doubtful(trace.events.size());
  for (const Event &event : trace.events)
    if (event.isOnTheSide || (event.isAccess() && trace.accessOf(event).isUncertain))
      doubtful.set(trace.idOf(event));
  for (const Branch &branch : trace.branches)
    for (const Branch::Arm &arm : branch.arms)
      if (!branch.from.isExact())
        doubtful.set(arm.first, arm.end);
  return doubtful;
}

bool isAddressedByCoordinate(const Trace &trace, SiteId site) {
  llvm::BitVector fromFloat(trace.events.size());
  for (const Event &event : trace.events) {
    if (event.site == site && event.isAccess())
      return fromFloat[trace.accessOf(event).address.from.maker];
    fromFloat[trace.idOf(event)] = event.kind == Event::Kind::Arithmetic &&
                                   (event.operands >= Operands::Float ||
                                    llvm::any_of(event.inputs, [&](EventId input) { return fromFloat.test(input); }));
  }
  return false;
}

/// Whether only the lanes whose data passes this earlier test come to the event, and the others do nothing.
static bool isFilter(const Branch &branch, const Event &event, EventId id) {
  // What follows `if (...) continue;` is the test's other arm.
  const auto skips = [&](const Branch::Arm &arm) { return arm.onlyContinues && (arm.lanes & event.lanes) == 0; };
  if (branch.from.isLoaded() && branch.from.followsThread() && llvm::any_of(branch.arms, skips))
    return true;
  // Where the other lanes have work of their own, one arm or the other is the common case.
  return branch.from.splitsLanes() &&
         llvm::count_if(branch.arms, [](const Branch::Arm &arm) { return arm.first < arm.end; }) == 1 &&
         llvm::any_of(branch.arms, [&](const Branch::Arm &arm) { return arm.first <= id && id < arm.end; });
}

Enclosure::Enclosure(llvm::ArrayRef<Trace> traces, SiteId site) {
  for (const Trace &trace : traces) {
    const auto event = llvm::find_if(trace.events, [&](const Event &own) { return own.site == site; });
    if (event == trace.events.end())
      continue;
    const EventId id = trace.idOf(*event);
    for (const Event &earlier : llvm::ArrayRef(trace.events).take_front(id))
      if (earlier.kind == Event::Kind::Branch &&
          llvm::any_of(trace.branches[earlier.detail].arms,
                       [&](const Branch::Arm &arm) { return arm.first <= id && id < arm.end; }))
        branches.push_back(earlier.site);
    EventId search = id;
    // Inner loops start later.
    for (const Loop &around : trace.loops)
      if (!around.iterations.empty() && around.iterations.front() <= id && id < around.end) {
        loop = around.from;
        search = around.from.hasGridSize() ? search : std::min(search, around.iterations.front());
      }
    isHit = llvm::any_of(llvm::ArrayRef(trace.events).slice(search, id - search), [&](const Event &test) {
      return test.kind == Event::Kind::Branch && isFilter(trace.branches[test.detail], *event, id);
    });
    return;
  }
}

} // namespace warplint

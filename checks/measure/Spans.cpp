#include "checks/measure/Spans.h"

#include <llvm/ADT/DenseMap.h>

namespace warplint {

std::vector<Span> spansOf(const Trace &trace, int64_t openTrips) {
  std::vector<Span> spans(trace.accesses.size());
  for (const Event &event : trace.events) {
    if (!event.isAccess())
      continue;
    const Value address = trace.valueOf(trace.accessOf(event).address);
    for (LaneMask rest = address.lanes ? event.lanes : 1; rest != 0; rest &= rest - 1) {
      const int64_t at = address.at(std::countr_zero(rest));
      spans[event.detail].cover({at, fold(Op::Add, at, trace.accessOf(event).width, kLong)});
    }
  }
  // An address that hangs on a new load in each iteration does not move evenly.
  const auto keyOf = [&](EventId id) {
    return std::pair(trace[id].site, trace.accessOf(trace[id]).address.from.load());
  };
  const auto topsOf = [&](EventId first, EventId end) {
    llvm::SmallDenseMap<std::pair<SiteId, EventId>, Span, 16> tops;
    for (EventId id = first; id < end; ++id)
      if (trace[id].isAccess())
        tops[keyOf(id)].cover(spans[trace[id].detail]);
    return tops;
  };
  // Inner loops start later, and so come first.
  for (const Loop &loop : llvm::reverse(trace.loops)) {
    const int64_t trips =
        loop.isOpen ? openTrips : std::max<int64_t>(loop.countedTrips - std::ssize(loop.iterations), 0);
    if (loop.iterations.size() < 2 || trips == 0)
      continue;
    const auto before = topsOf(loop.iterations.end()[-2], loop.iterations.back()),
               after = topsOf(loop.iterations.back(), loop.end);
    for (EventId id = loop.iterations.back(); id < loop.end; ++id)
      if (trace[id].isAccess() && before.contains(keyOf(id))) {
        const int64_t step = fold(Op::Sub, after.at(keyOf(id)).highest, before.at(keyOf(id)).highest, kLong);
        int64_t &end = step > 0 ? spans[trace[id].detail].highest : spans[trace[id].detail].lowest;
        end = fold(Op::Add, end, fold(Op::Mul, step, trips, kLong), kLong);
      }
  }
  return spans;
}

void coverSites(const Trace &trace, std::map<SiteId, Span> &sites) {
  const std::vector<Span> spans = spansOf(trace, 0);
  for (const Event &event : trace.events)
    if (event.isAccess() && trace.accessOf(event).space == Space::Global &&
        trace.accessOf(event).address.from.isUnderstood())
      sites[event.site].cover(spans[event.detail]);
}

} // namespace warplint

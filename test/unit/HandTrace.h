// Traces written by hand, for the tests of the measures.
#pragma once

#include "checks/trace/Trace.h"

namespace warplint {

constexpr LaneMask kWarp = firstLanes(32);

struct HandTrace : Trace {
  HandTrace() { add({}); }

  EventId add(Event event) {
    event.lanes = event.lanes == 0 ? kWarp : event.lanes;
    event.weight = event.weight == 0 ? 1 : event.weight;
    events.push_back(event);
    return events.size() - 1;
  }

  /// Four bytes a lane, `stride` apart, in the region that has the number of the site. Each block has its own.
  EventId access(Event event, int64_t start, int64_t stride, Space space = Space::Global, int64_t alignment = 4) {
    std::array<int64_t, 32> addresses{};
    for (int lane = 0; lane < 32; ++lane)
      addresses[lane] = (int64_t{kFirstRegion + event.site} << 32) + start + lane * stride;
    Provenance from = Provenance::startOf(kFirstRegion + event.site, false);
    from.dependOn(Provenance::blockIndex(0, true));
    from.alignTo(alignment);
    event.detail = accesses.size();
    accesses.push_back(
        {.address = store({addresses[0], addresses.data(), from}), .space = space, .width = 4, .isMergeable = true});
    return add(event);
  }

  /// A chain of divisions, of 8 instructions each.
  void work(int count, LaneMask lanes = kWarp) {
    for (; count > 0; --count)
      add({.kind = Event::Kind::Arithmetic,
           .operation = Operation::Divide,
           .operands = Operands::Float,
           .inputs = {static_cast<EventId>(events.size() - 1)},
           .lanes = lanes});
  }
};

} // namespace warplint

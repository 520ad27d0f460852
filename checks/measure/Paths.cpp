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

} // namespace warplint

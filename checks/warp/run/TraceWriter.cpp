#include "checks/warp/run/TraceWriter.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {

TraceWriter::TraceWriter(unsigned warp, unsigned width, LaneMask launched, double weight, bool isDetailed)
    : trace{.warp = warp, .width = width}, launched(launched), active(launched), weight(weight),
      isDetailed(isDetailed) {
  assert(launched != 0 && weight > 0);
  add({});
}

void TraceWriter::noteDoubt(Doubt doubt, const Value &result, llvm::ArrayRef<Value> inputs) {
  if (isDetailed && !result.from.isUnderstood() &&
      llvm::all_of(inputs, [](const Value &input) { return input.from.isUnderstood(); }))
    add({.kind = Event::Kind::Doubt, .site = statement, .detail = static_cast<uint32_t>(doubt)});
}

void TraceWriter::noteMeeting(const Value &a, const Value &b) {
  if (isDetailed && a.from.load() != kNoEvent && b.from.load() != kNoEvent)
    add({.kind = Event::Kind::Meeting, .inputs = {a.from.load(), b.from.load()}});
}

void TraceWriter::contradict(uint64_t suspects, int64_t limit) {
  if (isOnTheSide || std::exchange(trace.isContradicted, true))
    return;
  trace.suspects = suspects;
  trace.suspectLimit = limit;
}

void TraceWriter::noteGap(const llvm::Twine &reason, Gap::Kind kind) {
  if (trace.gap.empty())
    trace.gap = {reason.str(), kind};
}

void TraceWriter::setActive(LaneMask mask, SiteId blame) {
  assert((mask & ~launched) == 0 && "a lane that was not launched cannot run");
  if (const LaneMask stopping = active & ~mask)
    trace.events[add({.kind = Event::Kind::Stop, .site = blame})].lanes = stopping;
  if (const LaneMask resuming = mask & ~active)
    trace.events[add({.kind = Event::Kind::Resume})].lanes = resuming;
  active = mask;
}

bool TraceWriter::giveUp() {
  noteGap("it takes more than " + llvm::Twine(kMostSteps) + " steps to run one warp");
  return false;
}

} // namespace warplint

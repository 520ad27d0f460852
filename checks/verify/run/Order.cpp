#include "checks/verify/run/Order.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

/// `cudaStreamLegacy` is 1.
Streams::Handle canonical(Streams::Handle stream) { return stream == 1 ? 0 : stream; }

} // namespace

Streams::Handle Streams::create(bool waitsForDefault) {
  if (!waitsForDefault)
    unblocked.insert(made);
  return made++;
}

void Streams::join(Clock &clock, const Clock &other) {
  for (const auto [stream, slice] : other)
    clock[stream] = std::max(clock[stream], slice);
}

Streams::Clock Streams::clockFor(Handle stream) {
  stream = canonical(stream);
  Clock clock = clocks[stream];
  join(clock, host);
  // The default stream takes turns with all others that block.
  for (const Handle other : llvm::make_first_range(issued))
    if ((stream == 0 || other == 0) && !unblocked.contains(stream) && !unblocked.contains(other))
      join(clock, clocks[other]);
  return clock;
}

void Streams::begin(Handle stream, Slice first) {
  running = canonical(stream);
  clocks[*running] = clockFor(stream);
  operations.push_back({first, first, *running});
}

void Streams::end(Slice next) {
  if (running)
    operations.back().end = issued[*running] = clocks[*running][*running] = next;
  running.reset();
}

void Streams::makeWait(Handle stream, Handle event) { join(clocks[canonical(stream)], clocks[event]); }

bool Streams::isDone(Slice slice) const {
  const auto later = llvm::partition_point(operations, [&](const Operation &each) { return each.first <= slice; });
  if (later == operations.begin() || slice >= std::prev(later)->end)
    return true;
  const auto done = current().find(std::prev(later)->stream);
  return done != current().end() && slice < done->second;
}

Slice Streams::firstOpen(Slice now) const {
  for (const auto [stream, end] : issued)
    if (const auto done = current().find(stream); done == current().end() || done->second < end)
      now = std::min(now, done == current().end() ? 1 : done->second);
  return now;
}

void Order::beginOperation(std::optional<Streams::Handle> stream) {
  streams.end(++now);
  if (stream)
    streams.begin(*stream, now);
  operationStart = gridStart = blockStart = barrier = now;
  settled = streams.firstOpen(now);
  threads.assign(1, thread = 0);
  blocks.clear();
  fenced.clear();
}

void Order::beginBlock() {
  passBarrier();
  blocks.push_back(blockStart = barrier);
  hasAcquired = false;
}

void Order::passBarrier() {
  barrier = now + 1;
  threads.clear();
}

void Order::meet(unsigned warp, uint32_t lanes, bool isWholeWarp, bool ordersWrites) {
  const auto note = [&](std::array<Slice, 2> &met) { met = {ordersWrites ? now + 1 : met[0], now + 1}; };
  if (isWholeWarp) {
    note(warpsMet[warp]);
    return;
  }
  lanesMet.resize(std::max<size_t>(lanesMet.size(), (warp + 1) * kLanes * kLanes));
  for (uint32_t own = lanes; own != 0; own &= own - 1)
    for (uint32_t other = lanes; other != 0; other &= other - 1)
      note(lanesMet[(warp * kLanes + std::countr_zero(own)) * kLanes + std::countr_zero(other)]);
}

bool Order::isOrdered(Slice slice, bool wasRead) const {
  if (slice >= barrier) {
    const unsigned other = threads[slice - barrier], pair = thread * kLanes + other % kLanes;
    return other == thread ||
           (other / kLanes == thread / kLanes && (slice < warpsMet[thread / kLanes][wasRead] ||
                                                  (pair < lanesMet.size() && slice < lanesMet[pair][wasRead])));
  }
  if (slice >= blockStart)
    return true;
  if (slice < gridStart)
    return slice >= operationStart || streams.isDone(slice);
  // A block hands its results to another by a fence and an atomic. Which flag they use is not followed.
  return hasAcquired && !fenced.empty() && fenced.contains(*std::prev(llvm::upper_bound(blocks, slice)));
}

} // namespace warplint::verify

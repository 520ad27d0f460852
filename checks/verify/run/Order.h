// Which accesses happen before which: by streams and events, barriers, warps' meetings and fences.
//
// Threads run one at a time. Each stretch that one runs is a slice, and slices are numbered as they start. So a number
// says both who made an access and when.
#pragma once

#include "checks/verify/code/Program.h"

#include <llvm/ADT/DenseMap.h>

namespace warplint::verify {

using Slice = uint32_t;

/// Vector clocks for the host, its streams and its events.
class Streams {
public:
  /// As the program holds it.
  using Handle = uint64_t;

  Handle create(bool waitsForDefault);
  /// Until `end`, what runs is this stream's.
  void begin(Handle stream, Slice first);
  void end(Slice next);
  void record(Handle event, Handle stream) { clocks[event] = clockFor(stream); }
  void makeWait(Handle stream, Handle event);
  /// The host waits for a stream or an event.
  void waitFor(Handle handle) { join(host, clockFor(handle)); }
  void waitForAll() { join(host, issued); }

  /// Whether what runs now must wait for the work of that slice.
  bool isDone(Slice slice) const;
  /// All slices below it are done.
  Slice firstOpen(Slice now) const;

private:
  /// For each stream, the slice below which its work is done.
  using Clock = std::map<Handle, Slice>;
  struct Operation {
    Slice first, end;
    Handle stream;
  };

  static void join(Clock &clock, const Clock &other);
  Clock clockFor(Handle stream);
  const Clock &current() const { return running ? clocks.at(*running) : host; }

  std::map<Handle, Clock> clocks;
  Clock host, issued;
  std::set<Handle> unblocked;
  std::vector<Operation> operations;
  std::optional<Handle> running;
  Handle made = 16;
};

class Order {
public:
  /// Whether an access in that slice is over, for the thread that runs now.
  bool follows(Slice slice, bool wasRead) const { return slice < settled || slice == now || isOrdered(slice, wasRead); }
  bool isOfThisWarp(Slice slice) const {
    return slice >= barrier && threads[slice - barrier] / kLanes == thread / kLanes;
  }

  /// A launch or a copy; with no stream, the host goes on.
  void beginOperation(std::optional<Streams::Handle> stream);
  void beginBlock();
  void resume(unsigned own) {
    ++now;
    threads.push_back(thread = own);
  }
  void passBarrier();
  void passGridBarrier() { gridStart = now + 1; }
  /// A shuffle or a vote shows that earlier reads are over, but makes no write visible.
  void meet(unsigned warp, uint32_t lanes, bool isWholeWarp, bool ordersWrites);
  void fence() { fenced.insert(blockStart); }
  void acquire() { hasAcquired = true; }

  Slice now = 1;
  Streams streams;

private:
  bool isOrdered(Slice slice, bool wasRead) const;

  Slice settled = 1, operationStart = 1, gridStart = 1, blockStart = 1, barrier = 1;
  /// Of each slice since the barrier.
  std::vector<uint16_t> threads{0};
  unsigned thread = 0;
  /// When each warp last met, and each thread with each lane of its warp; for writes and for reads.
  std::array<std::array<Slice, 2>, kLanes> warpsMet{};
  std::vector<std::array<Slice, 2>> lanesMet;
  /// The first slices of this launch's blocks, and of those that have passed a fence.
  std::vector<Slice> blocks;
  std::set<Slice> fenced;
  /// Whether this block has read something that another may have released.
  bool hasAcquired = false;
};

} // namespace warplint::verify

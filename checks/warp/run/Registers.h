// What the compiler has at hand from earlier code, so that it need not compute, load or store it again.
//
// Guarantees: a value is at hand only inside the branch arm or the loop in which it was made.
// Assumes: the compiler hoists all that is invariant, and never runs out of registers.
#pragma once

#include "checks/warp/run/CallStack.h"
#include "checks/warp/run/TraceWriter.h"

namespace warplint {

class Registers {
public:
  Registers(TraceWriter &writer, const CallStack &stack) : writer(writer), stack(stack) {}

  /// Adds an event for `a op b`, unless an earlier one gives the same. Returns whether it did.
  bool compute(Op op, Operation operation, Operands operands, Value &result, const Value &a, const Value &b) {
    return computeAs(static_cast<uint64_t>(op), operation, operands, result, a, b);
  }
  /// The same for a function with no effects.
  void call(llvm::StringRef name, Operation operation, Operands operands, Value &result, const Value &a,
            const Value &b = {});
  /// Judges the latest event, which is an access to `address`. Gives the event that its value waits for.
  EventId access(const Value &address, EventId stored);
  /// Other threads may have written to memory, and may read it.
  void forgetMemory() { held.clear(); }

private:
  struct Scope {
    size_t depth = 0;
    EventId start = kNoEvent;
  };
  struct Computed {
    uint64_t key = 0;
    EventId maker = kNoEvent;
    Scope scope;
  };
  struct Held {
    uint64_t key;
    Access access;
    uint32_t index;
    EventId maker;
    LaneMask lanes;
    Scope scope;
    /// A store that nothing has perhaps read since.
    bool isUnreadStore;
    /// What another pointer's access has spoiled: the value, or the chance to put the store off.
    bool isStale = false, isReadByAlias = false;
  };

  Scope scope(size_t depth) const { return {depth, depth == 0 ? kNoEvent : stack.guards[depth - 1].start}; }
  bool isOpen(Scope scope) const {
    return scope.depth == 0 ||
           (scope.depth <= stack.guards.size() && stack.guards[scope.depth - 1].start == scope.start);
  }
  bool computeAs(uint64_t function, Operation operation, Operands operands, Value &result, const Value &a,
                 const Value &b);
  uint64_t keyOf(const Value &value, int64_t origin = 0) const;

  TraceWriter &writer;
  const CallStack &stack;
  std::array<Computed, 256> computed{};
  std::vector<Held> held;
};

} // namespace warplint

// Writes a warp's trace, and owns what every event is stamped with: the lane mask and the weight.
//
// Guarantees: `Stop` and `Resume` events mirror each change of the mask through `setActive`. Steps are bounded.
// Assumes: whoever narrows `active` or changes `weight` directly puts it back.
#pragma once

#include "checks/trace/Trace.h"

#include <llvm/ADT/Twine.h>

namespace warplint {

class TraceWriter {
public:
  /// AST nodes that one warp may evaluate.
  static constexpr uint64_t kMostSteps = 4'000'000;

  TraceWriter(unsigned warp, unsigned width, LaneMask launched, double weight, bool isDetailed);

  EventId add(Event event) {
    event.isOnTheSide = isOnTheSide;
    event.statement = statement;
    event.lanes = active;
    event.weight = weight;
    trace.events.push_back(event);
    return trace.events.size() - 1;
  }
  template <typename Detail> EventId add(Event event, std::vector<Detail> Trace::*list, Detail detail) {
    event.detail = (trace.*list).size();
    (trace.*list).push_back(std::move(detail));
    return add(event);
  }
  EventId nextId() const { return trace.events.size(); }

  /// Makes `result` wait for a new event, which waits for `a` and `b`.
  void compute(Operation operation, Operands operands, Value &result, const Value &a, const Value &b = {}) {
    result.from.maker = add({.kind = Event::Kind::Arithmetic,
                             .operation = operation,
                             .operands = operands,
                             .site = site == kNoSite ? statement : site,
                             .inputs = {a.from.maker, b.from.maker}});
  }
  /// The load behind `value` is one that the compiler keeps.
  void markUsed(const Value &value) {
    if (value.from.load() != kNoEvent)
      trace.accesses[trace[value.from.load()].detail].isUsed = true;
  }
  /// Where `result` is the first of these values that is not understood.
  void noteDoubt(Doubt doubt, const Value &result, llvm::ArrayRef<Value> inputs = {});
  void noteMeeting(const Value &a, const Value &b);
  /// The scenario cannot be a real one, unless perhaps one of `suspects` is at most `limit`.
  void contradict(uint64_t suspects, int64_t limit);
  void noteGap(const llvm::Twine &reason, Gap::Kind kind = Gap::Kind::Other);

  /// Lanes that stop wait on account of `blame`.
  void setActive(LaneMask mask, SiteId blame = kNoSite);

  void countExecution() {
    if (countsExecutions)
      trace.executions[statement] += weight;
  }
  bool step() { return ++trace.steps <= kMostSteps || giveUp(); }

  Trace trace;
  const LaneMask launched;
  LaneMask active;
  /// How many executions in the block the current one stands for.
  double weight;
  /// Arithmetic is charged to the statement, unless it has a site of its own.
  SiteId statement = kNoSite, site = kNoSite;
  /// The latest test around the current code.
  EventId predicate = kNoEvent;
  /// Inside an arm that only some lanes may take, it is not known which.
  bool isUncertain = false;
  bool isOnTheSide = false, countsExecutions = false;
  const bool isDetailed;

private:
  bool giveUp();
};

} // namespace warplint

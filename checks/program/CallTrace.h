// Follows a call's arguments back through the functions that wrap it.
#pragma once

#include "checks/program/HostEvaluator.h"
#include "checks/program/UnitIndex.h"

namespace warplint {

/// What some host expressions are, on one way to a call.
struct CallTrace {
  Terms terms;
  std::vector<HostValue> values;
  /// Conditions on the values' unknowns that hold on this way.
  std::vector<TermId> conditions;
  /// For each value, whether it is known only because a condition on the way says what it equals.
  std::vector<bool> isPinned;
  /// Whether there are more ways to the call than were followed.
  bool hasUnreadWays = false;
};

using TraceReader = llvm::function_ref<std::vector<HostValue>(HostEvaluator &)>;

class CallTracer {
public:
  explicit CallTracer(const UnitIndex &index, bool isThorough = false)
      : index(index), isThorough(isThorough), facts(index.context) {}

  /// Gives one trace for each distinct way to `site`, up to a few callers deep. `read` picks the values of interest
  /// from an evaluator that stands at the call.
  std::vector<CallTrace> trace(const CallSite &site, TraceReader read) { return trace(llvm::ArrayRef(site), read); }
  /// The same for the ways that end in `chain`, which runs from the call of interest outwards.
  std::vector<CallTrace> trace(llvm::ArrayRef<CallSite> chain, TraceReader read);

private:
  /// `chain` runs from the call of interest outwards. Returns whether the call can be reached that way.
  bool follow(std::vector<CallSite> chain, TraceReader read, std::vector<CallTrace> &traces);
  /// An evaluator that stands at the first call of `chain`.
  HostEvaluator arriveBy(llvm::ArrayRef<CallSite> chain);

  const UnitIndex &index;
  const bool isThorough;
  /// Of the call that is being traced.
  bool hasUnreadWays = false;
  size_t callersLeft = 0, givenCalls = 1;
  Facts facts;
  /// Evaluators that stand at calls of wrappers. All the launches in a wrapper share the way there.
  std::map<const clang::CallExpr *, HostEvaluator> arrivals;
};

} // namespace warplint

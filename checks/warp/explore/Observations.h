// One block under one scenario: the traces of its sampled warps, and their measures.
//
// Guarantees: there is at least one trace, and the first is the first warp's.
// Assumes: the entry outlives it.
#pragma once

#include "checks/launch/Language.h"
#include "checks/measure/Time.h"
#include "checks/warp/run/Scenario.h"

namespace warplint {

struct Observations : Measures {
  bool reaches(SiteId site) const {
    return llvm::any_of(traces, [&](const Trace &trace) {
      return llvm::any_of(trace.events, [&](const Event &event) { return event.site == site; });
    });
  }
  bool isContradicted() const {
    return llvm::any_of(traces, [](const Trace &trace) { return trace.isContradicted; });
  }
  bool hasLoopThatDataEnds() const {
    return !isOnOwnData &&
           llvm::any_of(traces.front().loops, [](const Loop &loop) { return loop.isOpen && loop.from.isLoaded(); });
  }
  /// Whether no assumed size decides how much work the launch is.
  bool isSized() const {
    return !scenario.gridSampled && !scenario.blockSampled && llvm::none_of(branches, [](const auto &branch) {
      return branch.second.mostTrips > 0 && branch.second.from.isSampled();
    });
  }
  const KernelEntry *entry = nullptr;
  Scenario scenario;
  std::vector<Trace> traces;
  /// Whether a size was chosen only to make a loop run, with no evidence for it.
  bool isSought = false;
  /// Whether the weights and the measures are those of the program's own data.
  bool isOnOwnData = false;
  /// Made when a time is first asked for.
  mutable std::optional<GridSample> gridSample;
};

} // namespace warplint

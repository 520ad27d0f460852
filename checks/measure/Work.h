// What a trace's events ask of a multiprocessor's pipes, and how long their results take.
//
// Guarantees: every event has a cost, which may be 0. What an access asks of memory is not in it.
// Assumes: the compiler fuses a multiply with the add that takes it, and folds most constant offsets into addresses.
#pragma once

#include "checks/measure/Measures.h"
#include "checks/target/Rates.h"

namespace warplint {

/// Of one execution by one warp.
struct Cost {
  double instructions = 0;
  /// The pipe that it needs besides the issue slots, and for how many cycles.
  Unit pipe = Unit::Issue;
  double cycles = 0, latency = 0;
};

Cost costOf(Operation operation, Operands operands, const Rates &rates);
/// How an event's arithmetic is written: as it is, with `float` for `double`, or without its general routine.
enum class Form : uint8_t { AsWritten, Single, Simplified };
Cost costOf(const Event &event, const Trace &trace, const Rates &rates, Form form = Form::AsWritten);

/// Adds to the measures' sums. Gives, for each event and for the end, the weighted instructions ahead of it.
std::vector<double> measureWork(const Trace &trace, const Target &target, Measures &measures);

} // namespace warplint

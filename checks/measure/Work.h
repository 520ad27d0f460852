// The instructions and the floating-point operations in a trace.
//
// Guarantees: every event has a cost, which may be 0.
// Assumes: the compiler fuses most multiplies with adds, and hoists most uniform index arithmetic.
#pragma once

#include "checks/measure/Measures.h"

namespace warplint {

double instructionsOf(Operation operation, Operands operands, const Target &target);

/// Adds to the measures' sums. Gives, for each event and for the end, the weighted instructions ahead of it.
std::vector<double> measureWork(const Trace &trace, const Target &target, Measures &measures);

} // namespace warplint

// Which of a trace's events surely happen as they were run.
//
// Guarantees: an event that is not doubtful has the lanes that the GPU would give it, or more if data lets some leave.
// Assumes: the scenario is a real one.
#pragma once

#include "checks/trace/Trace.h"

#include <llvm/ADT/BitVector.h>

namespace warplint {

/// The events in an arm that data, or something not understood, decides on.
llvm::BitVector doubtfulEventsOf(const Trace &trace);

} // namespace warplint

// Which of a thread's own arrays a run-time subscript sends to local memory, by nvcc 13.0's output. The compiler picks
// an element of the others with selects.
#pragma once

#include "checks/trace/Trace.h"

namespace warplint {

/// About all that registers hold.
constexpr int64_t kAlwaysSpilled = 256;

inline bool isSpilled(const Subscript &subscript, bool isInLoop) {
  constexpr int64_t kSpilledInALoop = 64, kSpilledTable = 128;
  return !subscript.isOfWords || subscript.bytes >= (isInLoop            ? kSpilledInALoop
                                                     : subscript.isTable ? kSpilledTable
                                                                         : kAlwaysSpilled);
}

} // namespace warplint

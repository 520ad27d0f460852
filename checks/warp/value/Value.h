// A value in the warp model: a number for each lane, and where those numbers came from.
//
// Guarantees: `number` is the first lane's, and `lanes` is set only where the lanes differ.
// Assumes: the storage behind `lanes` outlives the value.
#pragma once

#include "checks/warp/value/Provenance.h"

namespace warplint {

struct Value {
  int64_t number = 0;
  /// Null where all lanes hold `number`. Immutable, and owned by the `LaneArithmetic` or the `Trace` that made it.
  const int64_t *lanes = nullptr;
  Provenance from;

  int64_t at(unsigned lane) const { return lanes ? lanes[lane] : number; }
  bool mayVary() const { return lanes || from.isLaneData() || from.isOpaque(); }
  bool isConstant() const { return from.isConstant(); }
};

inline Value constantValue(int64_t number) { return {.number = number}; }
/// A value of which nothing is known.
inline Value opaqueValue() { return {.from = Provenance::opaque()}; }

} // namespace warplint

// Operations on whole warps of numbers.
//
// Guarantees: each lane gets what C++ computes, but for floats of data, which stay hashes. No operation fails.
// Assumes: it outlives the values that it makes.
#pragma once

#include "checks/warp/value/Value.h"

#include <llvm/Support/Allocator.h>

#include <array>

namespace warplint {

class LaneArithmetic {
public:
  explicit LaneArithmetic(unsigned width) : width(width) {}

  /// Builds a value from a function of the lane.
  template <typename NumberOfLane> Value generate(Provenance from, NumberOfLane numberOf) {
    std::array<int64_t, kMaxLanes> numbers;
    for (unsigned lane = 0; lane < width; ++lane)
      numbers[lane] = numberOf(lane);
    return intern({numbers.data(), width}, from);
  }

  /// `type` is that of the operands.
  Value apply(Op op, const Value &a, const Value &b, ScalarType type);
  Value convert(const Value &value, ScalarType from, ScalarType to);
  /// `chosen` in the lanes of `mask`, `other` elsewhere.
  Value blend(LaneMask mask, const Value &chosen, const Value &other);
  /// The result of a function that the model does not compute: data if it is given data, else not understood.
  Value unknownFunctionOf(llvm::ArrayRef<Value> inputs, ScalarType type);
  /// What a load from `address` gives: a hash, so that lanes that read one place agree.
  Value dataAt(const Value &address, LaneMask active, ScalarType type);

  /// The lanes whose number is not zero.
  LaneMask nonZero(const Value &value) const;
  /// The largest power of two such that aligned groups of that many lanes agree; `kMaxLanes` if all do.
  static unsigned agreement(const Value &value, LaneMask active);

  const unsigned width;

private:
  Value intern(llvm::ArrayRef<int64_t> numbers, Provenance from);

  llvm::BumpPtrAllocator arena;
};

} // namespace warplint

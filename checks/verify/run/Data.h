// What fills an entry's buffers. An element is a function of its place, so a buffer has no size.
#pragma once

#include "checks/verify/code/Program.h"

namespace warplint::verify {

struct Data {
  /// All but `Fine` are short binary fractions, whose sums are mostly exact: no rounding then decides a branch.
  enum class Reals : uint8_t {
    Plain,
    Fine,
    Positive,
    Negative,
    Ties,
    Large,
    Tiny,
    /// Whole and not negative, for floats that serve as indices.
    Counts,
    Rising,
    Falling,
    /// Plain, with some of `numbers` and their neighbours among them.
    Marked,
    /// From 0 to twice the first of `numbers`.
    Around,
    Constant,
    /// Another kind for each buffer.
    Varied
  };
  /// Integers may be indices or offsets, so a program may take only some of these.
  enum class Integers : uint8_t { Small, Distinct, Rising, Steep, Medium, Signed, Wide, Marked, Constant, Varied };

  /// `position` counts the buffer's scalars.
  Value at(unsigned buffer, int64_t position, const Layout::Field &field) const;
  bool operator==(const Data &) const = default;

  Reals reals = Reals::Plain;
  Integers integers = Integers::Small;
  uint64_t seed = 0;
  /// Doubles.
  std::vector<Value> numbers;
  /// `Small` integers are below it.
  uint64_t bound = 3;
  /// Buffers that hold only zeros.
  std::set<unsigned> zeroed;
};

} // namespace warplint::verify

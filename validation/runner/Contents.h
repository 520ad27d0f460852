// What generated buffers hold. The planner sizes buffers with the same function that fills them on the GPU.
#pragma once

#include <cstdint>
#include <initializer_list>

#ifdef __CUDACC__
#define WARPLINT_ANYWHERE __host__ __device__
#else
#define WARPLINT_ANYWHERE
#endif

namespace warplint {

/// A scalar at one offset in every element of a buffer.
struct Field {
  enum Fill : uint8_t {
    /// Floats between 0 and 1.
    Real,
    /// From `first` up to `first + range`.
    Random,
    /// Rising by `step` from element `first`, wrapping at `range`, each plus up to `jitter`.
    Ramp,
    /// Chains through `levels` levels of `range` elements, a power of two. This is link `first` of an element's `step`.
    Links,
    /// Filled as `Random` is, but compared as floats of 16 bits.
    Half
  };
  enum End : uint8_t { AtSentinel, AtItself, Never };

  int64_t offset = 0, width = 4;
  int64_t fill = Random;
  int64_t first = 0, range = 1, step = 1, jitter = 1;
  int64_t levels = 0, end = AtSentinel, sentinel = -1;
  /// For a pointer, the bytes between the places that its numbers stand for; otherwise 0.
  int64_t slotBytes = 0;

  /// The members in the order in which a set-up file lists them.
  template <typename Visit> void forEachMember(Visit visit) {
    for (int64_t Field::*member :
         {&Field::offset, &Field::width, &Field::fill, &Field::first, &Field::range, &Field::step, &Field::jitter,
          &Field::levels, &Field::end, &Field::sentinel, &Field::slotBytes})
      visit(this->*member);
  }
};

WARPLINT_ANYWHERE inline uint64_t noise(uint64_t key) {
  key = (key + 1) * 0x9E3779B97F4A7C15ULL;
  key = (key ^ key >> 32) * 0xD6E8FEB86659FD93ULL;
  return key >> 32;
}

/// Where a chain goes from an element, given its next position within a level.
WARPLINT_ANYWHERE inline int64_t nextInChain(const Field &field, int64_t element, uint64_t position) {
  const int64_t level = element / field.range + 1;
  if (level >= field.levels && field.end != Field::Never)
    return field.end == Field::AtItself ? element : field.sentinel;
  return level % field.levels * field.range + static_cast<int64_t>(position & (field.range - 1));
}

/// Not for `Real` fields. A negative number in a pointer stands for null.
WARPLINT_ANYWHERE inline int64_t numberAt(const Field &field, int64_t element) {
  if (field.fill == Field::Random || field.fill == Field::Half)
    return field.first + static_cast<int64_t>(noise(element * 64 + field.offset) % field.range);
  if (field.fill == Field::Ramp)
    return (element + field.first) % field.range * field.step +
           static_cast<int64_t>(noise(element + field.first) % field.jitter);
  // Each step is one-to-one within a level, so that chains do not merge.
  uint64_t position = (element * field.step + field.first) * 0x9E3779B1ULL & (field.range - 1);
  position ^= position >> 7;
  return nextInChain(field, element, position * 0x85EBCA6BULL);
}

} // namespace warplint

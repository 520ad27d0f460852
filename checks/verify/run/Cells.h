// Bytes of memory with what is known of them beside their bits.
#pragma once

#include "checks/verify/code/Numbers.h"

#include <cstring>

namespace warplint::verify {

/// A view of three arrays. `bytes` and `marks` have eight to spare at their ends.
struct Cells {
  /// A byte's mark is 0 until it is written. The first byte of a scalar has its size, so that a load can tell whether
  /// it reads just what one store wrote, and may have that store's tag.
  static constexpr uint8_t kData = 0x20, kPoisoned = 0x40, kInner = 0x80;
  static constexpr uint64_t kEachByte = 0x0101010101010101;

  Cells operator+(size_t offset) const { return {bytes, marks, tags, at + offset}; }

  bool holdsScalar(unsigned size) const {
    return (wordAt(marks) & ~(kData * kEachByte) & maskOf(size)) == (patternOf(size) & maskOf(size));
  }
  bool isWritten(size_t size) const { return !std::memchr(marks + at, 0, size); }

  /// Its bits as they are stored. `place` is blamed if they never were.
  Value get(unsigned size, PlaceId place) const {
    if (!holdsScalar(size))
      return getPieces(size, place);
    return {wordAt(bytes) & maskOf(size), size > 1 ? tags[at / 2] : marks[at] & kData ? kFromData : 0};
  }

  void set(unsigned size, Value stored) const {
    if (stored.isPoison()) {
      poison(size, stored.tag);
      return;
    }
    setWord(bytes, size, stored.bits);
    setWord(marks, size, patternOf(size) | (stored.tag & kFromData ? kData * kEachByte : 0));
    if (size > 1)
      tags[at / 2] = stored.tag;
  }

  void poison(size_t size, uint64_t tag) const;
  void fill(size_t size, uint8_t byte) const;
  void forget(size_t size) const { std::memset(marks + at, 0, size); }
  void copyFrom(const Cells &from, size_t size, PlaceId place) const;
  /// Whether both are defined, and have the same bits.
  bool equals(const Cells &other, size_t size) const;

  uint8_t *bytes, *marks;
  /// One for every two bytes.
  uint64_t *tags;
  size_t at = 0;

private:
  static uint64_t maskOf(unsigned size) { return ~uint64_t{0} >> (64 - 8 * size); }
  static uint64_t patternOf(unsigned size) { return kInner * kEachByte << 8 | size; }
  uint64_t wordAt(const uint8_t *array) const {
    uint64_t word = 0;
    std::memcpy(&word, array + at, sizeof word);
    return word;
  }
  void setWord(uint8_t *array, unsigned size, uint64_t word) const {
    // With a constant size, a copy is one instruction.
    switch (size) {
    case 1: std::memcpy(array + at, &word, 1); break;
    case 2: std::memcpy(array + at, &word, 2); break;
    case 4: std::memcpy(array + at, &word, 4); break;
    default: std::memcpy(array + at, &word, 8);
    }
  }
  Value getPieces(unsigned size, PlaceId place) const;
};

} // namespace warplint::verify

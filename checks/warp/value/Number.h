// C++ arithmetic on one number. Integers are held sign- or zero-extended, floats as the bits of a double.
//
// Guarantees: every operation gives a number, and C++'s where C++ defines one.
// Assumes: operands are in range for their type.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace warplint {

struct ScalarType {
  uint8_t bits = 64;
  bool isSigned = true;
  bool isFloat = false;

  bool operator==(const ScalarType &) const = default;
};

constexpr ScalarType kBool{1, false, false};
constexpr ScalarType kInt{32, true, false};
constexpr ScalarType kUnsigned{32, false, false};
constexpr ScalarType kLong{64, true, false};
constexpr ScalarType kDouble{64, true, true};

enum class Op : uint8_t { Add, Sub, Mul, Div, Rem, Shl, Shr, And, Or, Xor, Min, Max, Lt, Le, Gt, Ge, Eq, Ne };

constexpr bool isComparison(Op op) { return op >= Op::Lt; }

constexpr int64_t fromReal(double real) { return std::bit_cast<int64_t>(real); }
constexpr double toReal(int64_t number) { return std::bit_cast<double>(number); }

/// `type` is that of the operands. Total: what C++ leaves undefined wraps or gives 0.
int64_t fold(Op op, int64_t a, int64_t b, ScalarType type);
void foldEach(Op op, const int64_t *a, const int64_t *b, ScalarType type, std::span<int64_t> results);
int64_t convert(int64_t number, ScalarType from, ScalarType to);

/// Scatters the bits of `key`, the same way in every run.
constexpr uint64_t scramble(uint64_t key) {
  key = (key ^ key >> 31) * 0x9E3779B97F4A7C15ULL + 0x632BE59BD9B4E019ULL;
  key = (key ^ key >> 29) * 0xD6E8FEB86659FD93ULL;
  return key ^ key >> 32;
}

} // namespace warplint

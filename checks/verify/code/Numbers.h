// The values that compared programs compute with.
//
// A float is carried twice: rounded, as a GPU has it, and exactly, as a residue modulo a prime. Sums in another order
// round differently but have the same residue. A second residue, modulo the order of the first one's group, makes
// exp(a + b) equal exp(a) * exp(b). Both ideas are Mirage's (arXiv 2405.05751).
#pragma once

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace warplint::verify {

/// A pointer is a `UInt64`.
enum class Scalar : uint8_t {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Half,
  BFloat,
  Float,
  Double
};

constexpr bool isReal(Scalar type) { return type >= Scalar::Half; }
constexpr bool isSigned(Scalar type) { return !isReal(type) && static_cast<unsigned>(type) % 2 == 1; }
constexpr std::array<uint8_t, 13> kScalarBytes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
constexpr unsigned bytesOf(Scalar type) { return kScalarBytes[static_cast<unsigned>(type)]; }

/// An integer's bits, cut to its type and extended again by its sign.
constexpr uint64_t wrap(uint64_t bits, Scalar type) {
  const unsigned spare = 64 - 8 * bytesOf(type);
  return isSigned(type) ? static_cast<int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

/// A rational number modulo two primes. `p` is the number's identity; `q` serves where it is an exponent.
struct Residue {
  static constexpr uint32_t kP = 2147483579, kQ = (kP - 1) / 2;

  static Residue of(double number);
  static Residue ofInteger(uint64_t bits, Scalar type);
  Residue operator-() const { return {p == 0 ? 0 : kP - p, q == 0 ? 0 : kQ - q}; }
  Residue operator+(Residue other) const {
    const uint32_t first = p + other.p, second = q + other.q;
    return {first >= kP ? first - kP : first, second >= kQ ? second - kQ : second};
  }
  Residue operator*(Residue other) const {
    return {static_cast<uint32_t>(uint64_t{p} * other.p % kP), static_cast<uint32_t>(uint64_t{q} * other.q % kQ)};
  }
  Residue power(uint64_t exponent) const;
  Residue inverse() const;
  bool operator==(Residue other) const { return p % kP == other.p % kP; }

  uint32_t p = 0, q = 0;
};

/// An index into a program's places. 0 is none.
using PlaceId = uint16_t;

/// The flags of a tag. Poison is a value that a GPU leaves undefined; it is a fault only where it is used.
constexpr uint64_t kPoison = uint64_t{1} << 63, kFromData = uint64_t{1} << 62;
/// Poison of the kind that is no fault: the result of a block that was not run, or the time of day.
constexpr uint64_t kUndecided = kPoison;
constexpr uint64_t undefinedAt(PlaceId place) { return kPoison | 1U << 16 | place; }

struct Value {
  static Value ofReal(double number, Residue residue, uint64_t flags = 0) {
    return {std::bit_cast<uint64_t>(number), flags | uint64_t{residue.q} << 32 | residue.p};
  }
  static Value ofReal(double number) { return ofReal(number, Residue::of(number)); }
  /// The number that a literal such as `0.1f` spells, which its type may not hold exactly.
  static Value ofLiteral(double rounded, llvm::StringRef spelling);

  double real() const { return std::bit_cast<double>(bits); }
  int64_t integer() const { return static_cast<int64_t>(bits); }
  Residue residue() const { return {static_cast<uint32_t>(tag), static_cast<uint32_t>(tag << 2 >> 34)}; }
  bool isPoison() const { return tag >= kPoison; }
  bool operator==(const Value &) const = default;

  /// A float of any type is held as a double.
  uint64_t bits = 0;
  /// The flags, and below them a float's residue or the place where poison arose. An integer that only moves a float's
  /// bits keeps its residue.
  uint64_t tag = 0;
};

inline bool eitherIsPoison(Value a, Value b) { return (a.tag | b.tag) >= kPoison; }
inline Value poisonOf(Value a, Value b) { return {0, std::max(a.tag, b.tag)}; }
inline uint64_t flagsOf(Value a, Value b = {}) { return (a.tag | b.tag) & kFromData; }

double roundToShort(double number, Scalar type);
inline double roundTo(double number, Scalar type) {
  return type == Scalar::Float    ? static_cast<float>(number)
         : type == Scalar::Double ? number
                                  : roundToShort(number, type);
}

inline Value negate(Value a) { return a.isPoison() ? a : Value::ofReal(-a.real(), -a.residue(), flagsOf(a)); }
inline Value add(Value a, Value b, Scalar type) {
  return eitherIsPoison(a, b)
             ? poisonOf(a, b)
             : Value::ofReal(roundTo(a.real() + b.real(), type), a.residue() + b.residue(), flagsOf(a, b));
}
inline Value multiply(Value a, Value b, Scalar type) {
  return eitherIsPoison(a, b)
             ? poisonOf(a, b)
             : Value::ofReal(roundTo(a.real() * b.real(), type), a.residue() * b.residue(), flagsOf(a, b));
}
Value divide(Value a, Value b, Scalar type);

/// Whether two floats are one number, though they may have been rounded apart.
bool areOneNumber(Value a, Value b);
/// The whole number that a float is, where rounding has moved it off one.
double snapped(Value a);
/// A float that is out of an integer's range saturates, as on a GPU.
Value convert(Value a, Scalar from, Scalar to);
double numberOf(Value a, Scalar type);

/// Between a value and the bits that memory holds of it.
Value encode(Value a, Scalar type);
Value decode(Value stored, Scalar type);

/// With the fewest digits that tell it from its neighbours.
std::string describe(Value a, Scalar type);

constexpr uint64_t mix(uint64_t a, uint64_t b) {
  // SplitMix64's finaliser.
  uint64_t bits = a * 0xD1342543DE82EF95 + b + 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

} // namespace warplint::verify

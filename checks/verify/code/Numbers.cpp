#include "checks/verify/code/Numbers.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace warplint::verify {
namespace {

constexpr int kDoubleDigits = 52, kDoubleBias = 1023;
constexpr int kHalfDigits = 10, kHalfBias = 15;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Residue ofMagnitude(uint64_t number) {
  return {static_cast<uint32_t>(number % Residue::kP), static_cast<uint32_t>(number % Residue::kQ)};
}

/// What a double's last digit is worth, by its exponent's field.
std::array<Residue, 2048> listUnits() noexcept {
  std::array<Residue, 2048> units;
  const Residue two = ofMagnitude(2);
  units[0] = units[1] = two.inverse().power(kDoubleBias + kDoubleDigits - 1);
  for (size_t exponent = 2; exponent < units.size(); ++exponent)
    units[exponent] = units[exponent - 1] * two;
  return units;
}
const std::array<Residue, 2048> kUnits = listUnits();

uint64_t bitsOfHalf(double number) {
  const uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  if (!std::isfinite(number))
    return sign | (std::isnan(number) ? 0x7FFF : 0x7C00);
  const int exponent = std::max(number == 0 ? -kHalfBias : std::ilogb(number), 1 - kHalfBias);
  // The leading one carries into the exponent's field.
  return sign | ((static_cast<uint64_t>(exponent + kHalfBias - 1) << kHalfDigits) +
                 static_cast<uint64_t>(std::scalbn(std::abs(number), kHalfDigits - exponent)));
}

double halfOfBits(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> kHalfDigits & 31), digits = static_cast<int>(bits & 1023);
  const double size = exponent == 31  ? (digits == 0 ? kInfinity : std::numeric_limits<double>::quiet_NaN())
                      : exponent == 0 ? std::scalbn(digits, 1 - kHalfBias - kHalfDigits)
                                      : std::scalbn(digits + 1024, exponent - kHalfBias - kHalfDigits);
  return bits & 0x8000 ? -size : size;
}

uint64_t saturate(double number, Scalar type) {
  // Narrow types are reached through 32 bits.
  const int digits = static_cast<int>(8 * std::max(bytesOf(type), 4U)) - (isSigned(type) ? 1 : 0);
  const double limit = std::scalbn(1.0, digits);
  const uint64_t most = ~uint64_t{0} >> (64 - digits);
  if (std::isnan(number) || (number < 0 && !isSigned(type)))
    return 0;
  return number >= limit    ? most
         : number <= -limit ? ~most
         : number < 0       ? static_cast<uint64_t>(static_cast<int64_t>(number))
                            : static_cast<uint64_t>(number);
}

} // namespace

Residue Residue::of(double number) {
  const auto bits = std::bit_cast<uint64_t>(number);
  const uint64_t exponent = bits << 1 >> (kDoubleDigits + 1), one = uint64_t{1} << kDoubleDigits;
  const Residue size = ofMagnitude(bits % one + (exponent == 0 ? 0 : one)) * kUnits[exponent];
  return std::signbit(number) ? -size : size;
}

Residue Residue::ofInteger(uint64_t bits, Scalar type) {
  return isSigned(type) && static_cast<int64_t>(bits) < 0 ? -ofMagnitude(-bits) : ofMagnitude(bits);
}

Residue Residue::power(uint64_t exponent) const {
  Residue result{1, 1};
  for (Residue square = *this; exponent != 0; exponent /= 2, square = square * square)
    if (exponent % 2 == 1)
      result = result * square;
  return result;
}

Residue Residue::inverse() const {
  // Fermat's little theorem, with both powers in one pass.
  Residue result{1, 1}, square = *this;
  for (uint32_t first = kP - 2, second = kQ - 2; first != 0; first /= 2, second /= 2, square = square * square)
    result = result * Residue{first % 2 == 1 ? square.p : 1, second % 2 == 1 ? square.q : 1};
  return result;
}

Value Value::ofLiteral(double rounded, llvm::StringRef spelling) {
  if (!std::isnormal(rounded) || spelling.empty() || spelling.starts_with_insensitive("0x"))
    return ofReal(rounded);
  const Residue ten = ofMagnitude(10);
  Residue digits;
  int64_t exponent = 0;
  const llvm::StringRef mantissa =
      spelling.take_while([](char c) { return llvm::isDigit(c) || c == '.' || c == '\''; });
  if (llvm::StringRef rest = spelling.drop_front(mantissa.size()); rest.consume_front_insensitive("e")) {
    rest.consume_front("+");
    rest.consumeInteger(10, exponent);
  }
  exponent -= llvm::count_if(mantissa.split('.').second, llvm::isDigit);
  for (const char digit : mantissa)
    if (llvm::isDigit(digit))
      digits = digits * ten + ofMagnitude(digit - '0');
  return ofReal(rounded, digits * (exponent < 0 ? ten.inverse() : ten).power(std::abs(exponent)));
}

double roundToShort(double number, Scalar type) {
  if (!std::isfinite(number) || number == 0)
    return number;
  const int digits = type == Scalar::Half ? kHalfDigits : 7, bias = type == Scalar::Half ? kHalfBias : 127;
  const int unit = std::max(std::ilogb(number), 1 - bias) - digits;
  const double rounded = std::scalbn(std::nearbyint(std::scalbn(number, -unit)), unit);
  return rounded != 0 && std::ilogb(rounded) > bias ? std::copysign(kInfinity, number) : rounded;
}

Value divide(Value a, Value b, Scalar type) {
  if (eitherIsPoison(a, b))
    return poisonOf(a, b);
  const double quotient = roundTo(a.real() / b.real(), type);
  if (!std::isfinite(b.real()))
    return Value::ofReal(quotient, Residue::of(quotient), flagsOf(a, b));
  // An inverse costs sixty products, and a divisor mostly comes again.
  static thread_local std::array<std::pair<uint64_t, Residue>, 1021> inverses;
  const uint64_t key = b.tag & ~kFromData;
  auto &[known, inverse] = inverses[key % inverses.size()];
  if (std::exchange(known, key) != key)
    inverse = b.residue().inverse();
  return Value::ofReal(quotient, a.residue() * inverse, flagsOf(a, b));
}

bool areOneNumber(Value a, Value b) {
  // Among many pairs, some residues agree by chance.
  constexpr double kWidestRounding = 0.02;
  const double distance = std::abs(a.real() - b.real());
  return a.residue() == b.residue() && std::isfinite(distance) &&
         (distance <= kWidestRounding * std::abs(a.real()) || a.residue() == Residue{});
}

double snapped(Value a) {
  const double whole = std::nearbyint(a.real());
  return whole != a.real() && areOneNumber(a, Value::ofReal(whole)) ? whole : a.real();
}

Value convert(Value a, Scalar from, Scalar to) {
  if (a.isPoison())
    return a;
  if (to == Scalar::Bool)
    return {isReal(from) ? a.real() != 0 : a.bits != 0, flagsOf(a)};
  if (!isReal(to))
    return {wrap(isReal(from) ? saturate(snapped(a), to) : a.bits, to),
            !isReal(from) && bytesOf(from) == bytesOf(to) ? a.tag : flagsOf(a)};
  return Value::ofReal(roundTo(numberOf(a, from), to), isReal(from) ? a.residue() : Residue::ofInteger(a.bits, from),
                       flagsOf(a));
}

double numberOf(Value a, Scalar type) {
  return isReal(type) ? a.real() : isSigned(type) ? static_cast<double>(a.integer()) : static_cast<double>(a.bits);
}

Value encode(Value a, Scalar type) {
  if (!isReal(type) || a.isPoison())
    return a;
  const auto single = std::bit_cast<uint32_t>(static_cast<float>(a.real()));
  const uint64_t bits = type == Scalar::Float    ? single
                        : type == Scalar::Double ? a.bits
                        : type == Scalar::Half   ? bitsOfHalf(a.real())
                                                 : single >> 16;
  // No residue at all is 0, so a residue of 0 is kept as the prime.
  return {bits, a.residue().p == 0 ? a.tag | Residue::kP : a.tag};
}

Value decode(Value stored, Scalar type) {
  if (!isReal(type) || stored.isPoison())
    return {wrap(stored.bits, type), stored.tag};
  const double number = type == Scalar::Float    ? std::bit_cast<float>(static_cast<uint32_t>(stored.bits))
                        : type == Scalar::Double ? stored.real()
                        : type == Scalar::Half   ? halfOfBits(stored.bits)
                                                 : std::bit_cast<float>(static_cast<uint32_t>(stored.bits << 16));
  return Value::ofReal(number, stored.residue().p == 0 ? Residue::of(number) : stored.residue(), flagsOf(stored));
}

std::string describe(Value a, Scalar type) {
  if (a.isPoison())
    return "undefined";
  if (!isReal(type))
    return isSigned(type) ? std::to_string(a.integer()) : std::to_string(a.bits);
  std::array<char, 32> text;
  char *const first = text.data(), *const last = first + text.size();
  return std::isnan(a.real())     ? "nan"
         : type == Scalar::Double ? std::string(first, std::to_chars(first, last, a.real()).ptr)
                                  : std::string(first, std::to_chars(first, last, static_cast<float>(a.real())).ptr);
}

} // namespace warplint::verify

#include "checks/verify/code/Functions.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <numbers>

namespace warplint::verify {
namespace {

using In = const Operands &;

Value plain(double number) { return Value::ofReal(number); }

Value uninterpreted(double number, uint64_t function, Value a, Value b = {}) {
  const uint64_t hash = mix(mix(function, a.residue().p % Residue::kP), b.residue().p % Residue::kP);
  // Where a function meets an infinity or gives one of its plain values, it is exact.
  if (!std::isfinite(a.real()) || !std::isfinite(b.real()) ||
      (number == std::trunc(number) && std::abs(number) <= 1 && (a.real() == 0 || a.real() == 1)))
    return plain(number);
  return Value::ofReal(number,
                       {static_cast<uint32_t>(hash % Residue::kP), static_cast<uint32_t>((hash >> 32) % Residue::kQ)});
}

/// `root` is a square, so that its order is the second prime.
Value exponential(double number, uint32_t root, Value exponent) {
  // What is this small stands for minus infinity.
  constexpr double kMasked = -1e4;
  if (!std::isfinite(exponent.real()) || exponent.real() <= kMasked)
    return plain(number);
  const uint32_t power = Residue{root, 1}.power(exponent.residue().q).p;
  return Value::ofReal(number, {power, power == 1 ? 1 : static_cast<uint32_t>(mix(power, 0) % Residue::kQ)});
}

Value natural(Value a) { return exponential(std::exp(a.real()), 1234 * 1234, a); }

/// e^a plus or minus e^-a.
Value hyperbolic(Value a, bool adds) {
  const Value other = natural(negate(a));
  return add(natural(a), adds ? other : negate(other), Scalar::Double);
}

Value withResidueOf(double number, Value exact) {
  return std::isfinite(exact.real()) ? Value::ofReal(number, exact.residue()) : plain(number);
}

Value squareRoot(Value a) {
  const Value root = plain(std::sqrt(a.real()));
  return root.residue() * root.residue() == a.residue() ? root : uninterpreted(root.real(), 0, a);
}

Value reciprocal(Value a) { return divide(plain(1), a, Scalar::Double); }

Value raised(Value base, Value exponent) {
  constexpr double kMostExact = 1024;
  const double number = std::pow(base.real(), exponent.real()), halves = std::abs(2 * exponent.real());
  if (halves != std::trunc(halves) || halves > kMostExact || !std::isfinite(base.real()))
    return uninterpreted(number, 1, base, exponent);
  const auto count = static_cast<uint64_t>(halves);
  const Residue power = base.residue().power(count / 2) * (count % 2 == 1 ? squareRoot(base).residue() : Residue{1, 1});
  return Value::ofReal(number, exponent.real() < 0 ? power.inverse() : power);
}

Value withSign(Value a, bool isNegative) { return std::signbit(a.real()) == isNegative ? a : negate(a); }
Value least(Value a, Value b) { return std::isnan(a.real()) || b.real() < a.real() ? b : a; }
Value most(Value a, Value b) { return std::isnan(a.real()) || b.real() > a.real() ? b : a; }
Value product(In x) { return multiply(x.a, x.b, Scalar::Double); }

Value leftOver(In x) {
  const double rest = std::fmod(x.a.real(), x.b.real());
  const Value times = plain(std::nearbyint((x.a.real() - rest) / x.b.real()));
  return withResidueOf(rest, add(x.a, negate(multiply(times, x.b, Scalar::Double)), Scalar::Double));
}

bool isBelow(In x) { return isSigned(x.type) ? x.a.integer() < x.b.integer() : x.a.bits < x.b.bits; }
uint64_t unsignedBits(In x) { return bytesOf(x.type) == 8 ? x.a.bits : static_cast<uint32_t>(x.a.bits); }
uint64_t joined(In x) { return x.b.bits << 32 | static_cast<uint32_t>(x.a.bits); }

Value highProduct(In x) {
  const auto wide = [&](Value a) { return isSigned(x.type) ? static_cast<__uint128_t>(a.integer()) : a.bits; };
  return {static_cast<uint64_t>(wide(x.a) * wide(x.b) >> 8 * bytesOf(x.type))};
}

Value permuteBytes(In x) {
  uint64_t result = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    result |= (joined(x) >> 8 * (x.c.bits >> 4 * byte & 7) & 0xFF) << 8 * byte;
  return {result};
}

Value dotOfBytes(In x) {
  const Scalar narrow = isSigned(x.type) ? Scalar::Int8 : Scalar::UInt8;
  uint64_t sum = x.c.bits;
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += wrap(x.a.bits >> shift, narrow) * wrap(x.b.bits >> shift, narrow);
  return {sum};
}

Value product24(In x) {
  const auto low = [&](Value a) -> uint64_t {
    return isSigned(x.type) ? llvm::SignExtend64<24>(a.bits) : a.bits & 0xFFFFFF;
  };
  return {low(x.a) * low(x.b)};
}

template <double (*kFunction)(double)> constexpr Function byValue(llvm::StringLiteral name) {
  return {name, 1, nullptr, [](double a, double) { return kFunction(a); }};
}

constexpr auto kOfReals = std::to_array<Function>({
    {"add", 2, [](In x) { return add(x.a, x.b, x.type); }},
    {"sub", 2, [](In x) { return add(x.a, negate(x.b), x.type); }},
    {"mul", 2, product},
    {"div", 2, [](In x) { return divide(x.a, x.b, x.type); }},
    {"fma", 3, [](In x) { return add(product(x), x.c, x.type); }},
    {"neg", 1, [](In x) { return negate(x.a); }},
    {"rcp", 1, [](In x) { return reciprocal(x.a); }},
    {"abs", 1, [](In x) { return withSign(x.a, false); }},
    {"copysign", 2, [](In x) { return withSign(x.a, std::signbit(x.b.real())); }},
    {"min", 2, [](In x) { return least(x.a, x.b); }},
    {"max", 2, [](In x) { return most(x.a, x.b); }},
    {"saturate", 1, [](In x) { return least(most(x.a, plain(0)), plain(1)); }},
    {"floor", 1, [](In x) { return plain(std::floor(snapped(x.a))); }},
    {"ceil", 1, [](In x) { return plain(std::ceil(snapped(x.a))); }},
    {"trunc", 1, [](In x) { return plain(std::trunc(snapped(x.a))); }},
    {"round", 1, [](In x) { return plain(std::round(x.a.real())); }},
    {"rint", 1, [](In x) { return plain(std::nearbyint(x.a.real())); }},
    {"mod", 2, leftOver},
    {"ldexp", 2, [](In x) { return multiply(x.a, plain(std::exp2(x.b.real())), x.type); }},
    {"isnan", 1, [](In x) { return plain(std::isnan(x.a.real())); }},
    {"isinf", 1, [](In x) { return plain(std::isinf(x.a.real())); }},
    {"isfinite", 1, [](In x) { return plain(std::isfinite(x.a.real())); }},
    {"signbit", 1, [](In x) { return plain(std::signbit(x.a.real())); }},
    {"sqrt", 1, [](In x) { return squareRoot(x.a); }},
    {"rsqrt", 1, [](In x) { return reciprocal(squareRoot(x.a)); }},
    {"pow", 2, [](In x) { return raised(x.a, x.b); }},
    {"hypot", 2, [](In x) { return squareRoot(add(product({x.a, x.a}), product({x.b, x.b}), Scalar::Double)); }},
    {"exp", 1, [](In x) { return natural(x.a); }},
    {"exp2", 1, [](In x) { return exponential(std::exp2(x.a.real()), 2345 * 2345, x.a); }},
    {"exp10", 1, [](In x) { return exponential(std::pow(10, x.a.real()), 3456 * 3456, x.a); }},
    {"expm1", 1,
     [](In x) { return withResidueOf(std::expm1(x.a.real()), add(natural(x.a), plain(-1), Scalar::Double)); }},
    {"sinh", 1,
     [](In x) { return withResidueOf(std::sinh(x.a.real()), product({hyperbolic(x.a, false), plain(0.5)})); }},
    {"cosh", 1,
     [](In x) { return withResidueOf(std::cosh(x.a.real()), product({hyperbolic(x.a, true), plain(0.5)})); }},
    {"tanh", 1,
     [](In x) {
       return withResidueOf(std::tanh(x.a.real()),
                            divide(hyperbolic(x.a, false), hyperbolic(x.a, true), Scalar::Double));
     }},
    // What a fast intrinsic or TF32 makes of a number: the same over the reals, with other last digits.
    {"coarsen", 1, [](In x) { return Value::ofReal(x.a.real() * (1 + 0x1p-22), x.a.residue()); }},
    byValue<std::log>("log"),
    byValue<std::log2>("log2"),
    byValue<std::log10>("log10"),
    byValue<std::log1p>("log1p"),
    byValue<std::cbrt>("cbrt"),
    byValue<std::sin>("sin"),
    byValue<std::cos>("cos"),
    byValue<std::tan>("tan"),
    byValue<std::asin>("asin"),
    byValue<std::acos>("acos"),
    byValue<std::atan>("atan"),
    byValue<std::asinh>("asinh"),
    byValue<std::acosh>("acosh"),
    byValue<std::atanh>("atanh"),
    byValue<std::erf>("erf"),
    byValue<std::erfc>("erfc"),
    byValue<std::lgamma>("lgamma"),
    byValue<std::tgamma>("tgamma"),
    {"atan2", 2, nullptr, [](double a, double b) { return std::atan2(a, b); }},
    {"sinpi", 1, nullptr, [](double a, double) { return std::sin(std::numbers::pi * a); }},
    {"cospi", 1, nullptr, [](double a, double) { return std::cos(std::numbers::pi * a); }},
    {"normcdf", 1, nullptr, [](double a, double) { return std::erfc(-a / std::numbers::sqrt2) / 2; }},
});

constexpr auto kOfIntegers = std::to_array<Function>({
    {"min", 2, [](In x) { return isBelow(x) ? x.a : x.b; }},
    {"max", 2, [](In x) { return isBelow(x) ? x.b : x.a; }},
    {"abs", 1, [](In x) { return Value{x.a.integer() < 0 ? -x.a.bits : x.a.bits}; }},
    {"popc", 1, [](In x) { return Value{static_cast<uint64_t>(std::popcount(unsignedBits(x)))}; }},
    {"clz", 1,
     [](In x) { return Value{8U * bytesOf(x.type) - static_cast<unsigned>(std::bit_width(unsignedBits(x)))}; }},
    {"ctz", 1, [](In x) { return Value{static_cast<uint64_t>(std::countr_zero(x.a.bits))}; }},
    {"ffs", 1, [](In x) { return Value{x.a.bits == 0 ? 0U : std::countr_zero(x.a.bits) + 1U}; }},
    {"brev", 1, [](In x) { return Value{llvm::reverseBits(x.a.bits) >> (64 - 8 * bytesOf(x.type))}; }},
    {"mulhi", 2, highProduct},
    {"mul24", 2, product24},
    {"sad", 3, [](In x) { return Value{(isBelow(x) ? x.b.bits - x.a.bits : x.a.bits - x.b.bits) + x.c.bits}; }},
    {"byte_perm", 3, permuteBytes},
    {"dp4a", 3, dotOfBytes},
    {"funnelshift_l", 3, [](In x) { return Value{joined(x) << x.c.bits % 32 >> 32}; }},
    {"funnelshift_r", 3, [](In x) { return Value{joined(x) >> x.c.bits % 32}; }},
});

} // namespace

std::optional<uint8_t> functionNamed(llvm::StringRef name, bool takesReals) {
  const size_t end = kOfReals.size() + (takesReals ? 0 : kOfIntegers.size());
  for (size_t index = takesReals ? 0 : kOfReals.size(); index < end; ++index)
    if (functionAt(index).name == name)
      return index;
  return std::nullopt;
}

const Function &functionAt(uint8_t index) {
  return index < kOfReals.size() ? kOfReals[index] : kOfIntegers[index - kOfReals.size()];
}

Value apply(uint8_t index, const Operands &operands) {
  const auto &[a, b, c, type] = operands;
  if (eitherIsPoison(a, b) || c.isPoison())
    return poisonOf(poisonOf(a, b), c);
  const Function &function = functionAt(index);
  const Value result =
      function.exact ? function.exact(operands) : uninterpreted(function.rounded(a.real(), b.real()), index, a, b);
  return {isReal(type) ? std::bit_cast<uint64_t>(roundTo(result.real(), type)) : wrap(result.bits, type),
          result.tag | flagsOf(a, b) | flagsOf(c)};
}

} // namespace warplint::verify

#include "checks/verify/run/Data.h"

#include <cmath>

namespace warplint::verify {
namespace {

using Reals = Data::Reals;
using Integers = Data::Integers;

/// One of `numbers`, as it is half of the time, and else a neighbour or its negative.
Value marked(const Data &data, uint64_t hash, bool isWhole) {
  const Value number = data.numbers[hash / 8 % data.numbers.size()];
  const double step = isWhole || std::abs(number.real()) > 8 ? 1 : std::max(std::abs(number.real()), 1e-30) / 8;
  switch (hash % 8) {
  case 0: return Value::ofReal(number.real() + step);
  case 1: return Value::ofReal(number.real() - step);
  case 2: return Value::ofReal(number.real() * 2);
  case 3: return negate(number);
  default: return number;
  }
}

double realAt(const Data &data, Reals kind, uint64_t hash, int64_t position, Scalar type) {
  const double plain = (static_cast<double>(hash % 513) - 256) / 64, unit = static_cast<double>(hash % 256 + 1) / 256;
  switch (kind) {
  case Reals::Fine: return std::scalbn(static_cast<double>(hash >> 11), -52) - 1;
  case Reals::Positive: return unit;
  case Reals::Negative: return -4 * unit;
  case Reals::Ties: return static_cast<double>(hash % 4) - 1;
  case Reals::Large: return plain * (type == Scalar::Half ? 8 : 1024);
  case Reals::Tiny: return plain * (type == Scalar::Half ? 0x1p-6 : 0x1p-24);
  case Reals::Counts: return static_cast<double>(hash % 256);
  case Reals::Rising: return static_cast<double>(position + 1) / 64;
  case Reals::Falling: return 4 - static_cast<double>(position) / 64;
  case Reals::Around: return 2 * unit * data.numbers.front().real();
  default: return plain;
  }
}

uint64_t integerAt(const Data &data, Integers kind, uint64_t hash, uint64_t position, Scalar type) {
  switch (kind) {
  case Integers::Distinct: return position ^ 1;
  case Integers::Rising: return 3 * position + hash % 4;
  case Integers::Steep: return std::max<uint64_t>(data.bound, 47) * position + hash % 48;
  case Integers::Medium: return hash % 300;
  case Integers::Signed: return hash % 9 - 4;
  // Sums and products of signed words must not overflow.
  case Integers::Wide: return isSigned(type) && bytesOf(type) >= 4 ? hash % 20001 - 10000 : hash;
  default: return hash % data.bound;
  }
}

} // namespace

Value Data::at(unsigned buffer, int64_t position, const Layout::Field &field) const {
  const uint64_t own = mix(seed, buffer), hash = mix(own, position);
  const Scalar type = field.type;
  const bool isConstant = isReal(type) ? reals == Reals::Constant : integers == Integers::Constant;
  const bool isMarked = (isReal(type) ? reals == Reals::Marked : integers == Integers::Marked) && !numbers.empty() &&
                        (hash >> 48) % (2 + seed % 3 * 3) == 0;
  Value value;
  if (zeroed.contains(buffer)) {
    value = {};
  } else if (!field.choices.empty()) {
    value.bits = field.choices[(isConstant ? seed : hash) % field.choices.size()];
  } else if (isConstant || isMarked) {
    const Value number = isConstant ? numbers.front() : marked(*this, hash, !isReal(type));
    value = isReal(type) ? convert(number, Scalar::Double, type)
                         : convert(convert(number, Scalar::Double, Scalar::Int64), Scalar::Int64, type);
    // A constant that is too large for the type would be an infinity that nobody asked for.
    if (isReal(type) && std::isinf(value.real()) && !std::isinf(number.real()))
      value = Value::ofReal(1);
  } else if (isReal(type)) {
    const Reals kind = reals == Reals::Varied ? static_cast<Reals>(own % static_cast<unsigned>(Reals::Large)) : reals;
    value = Value::ofReal(roundTo(
        realAt(*this, reals == Reals::Varied && kind == Reals::Fine ? Reals::Plain : kind, hash, position, type),
        type));
  } else {
    const Integers kind =
        integers == Integers::Varied ? static_cast<Integers>(own % static_cast<unsigned>(Integers::Signed)) : integers;
    value.bits = wrap(integerAt(*this, kind, hash, position, type), type);
  }
  value.tag |= kFromData;
  return value;
}

} // namespace warplint::verify

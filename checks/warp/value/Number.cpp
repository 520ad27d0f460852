#include "checks/warp/value/Number.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warplint {
namespace {

int64_t wrap(uint64_t number, ScalarType type) {
  return type.isSigned ? llvm::SignExtend64(number, type.bits)
                       : static_cast<int64_t>(number & llvm::maskTrailingOnes<uint64_t>(type.bits));
}

int64_t roundTo(double real, ScalarType type) { return fromReal(type.bits <= 32 ? static_cast<float>(real) : real); }

template <typename T> bool compare(Op op, T a, T b) {
  switch (op) {
  case Op::Lt: return a < b;
  case Op::Le: return a <= b;
  case Op::Gt: return a > b;
  case Op::Ge: return a >= b;
  case Op::Eq: return a == b;
  default: return a != b;
  }
}

double foldReal(Op op, double a, double b) {
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::Div: return b == 0 ? 0 : a / b;
  case Op::Min: return std::fmin(a, b);
  case Op::Max: return std::fmax(a, b);
  default: return 0;
  }
}

uint64_t foldInteger(Op op, int64_t a, int64_t b, bool isSigned) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  switch (op) {
  case Op::Add: return x + y;
  case Op::Sub: return x - y;
  case Op::Mul: return x * y;
  case Op::Div:
    if (b == 0 || (isSigned && b == -1))
      return x * y;
    return isSigned ? a / b : x / y;
  case Op::Rem:
    if (b == 0 || (isSigned && b == -1))
      return 0;
    return isSigned ? a % b : x % y;
  case Op::Shl: return x << (y & 63);
  case Op::Shr: return isSigned ? a >> (y & 63) : x >> (y & 63);
  case Op::And: return x & y;
  case Op::Or: return x | y;
  case Op::Xor: return x ^ y;
  case Op::Min: return isSigned ? std::min(a, b) : std::min(x, y);
  default: return isSigned ? std::max(a, b) : std::max(x, y);
  }
}

template <Op op>
[[gnu::flatten]] void foldEach(const int64_t *a, const int64_t *b, ScalarType type, std::span<int64_t> results) {
  const auto loop = [&](ScalarType known) {
    for (size_t at = 0; at < results.size(); ++at)
      results[at] = fold(op, a[at], b[at], known);
  };
  // The types of indices and addresses get loops of their own.
  if (type == kInt)
    loop(kInt);
  else if (type == kUnsigned)
    loop(kUnsigned);
  else if (type == kLong)
    loop(kLong);
  else
    loop(type);
}

} // namespace

void foldEach(Op op, const int64_t *a, const int64_t *b, ScalarType type, std::span<int64_t> results) {
  // A loop for each operation, so that it is not looked at again for each number.
  static constexpr auto kLoops = []<size_t... Ops>(std::index_sequence<Ops...>) {
    return std::array{&foldEach<static_cast<Op>(Ops)>...};
  }(std::make_index_sequence<static_cast<size_t>(Op::Ne) + 1>());
  kLoops[static_cast<size_t>(op)](a, b, type, results);
}

int64_t fold(Op op, int64_t a, int64_t b, ScalarType type) {
  if (type.isFloat)
    return isComparison(op) ? compare(op, toReal(a), toReal(b)) : roundTo(foldReal(op, toReal(a), toReal(b)), type);
  if (isComparison(op))
    return type.isSigned ? compare(op, a, b) : compare<uint64_t>(op, a, b);
  return wrap(foldInteger(op, a, b, type.isSigned), type);
}

int64_t convert(int64_t number, ScalarType from, ScalarType to) {
  if (to == kBool)
    return from.isFloat ? toReal(number) != 0 : number != 0;
  if (!from.isFloat && !to.isFloat)
    return wrap(number, to);
  if (!from.isFloat)
    return roundTo(from.isSigned ? static_cast<double>(number) : static_cast<double>(static_cast<uint64_t>(number)),
                   to);
  if (to.isFloat)
    return roundTo(toReal(number), to);
  return std::abs(toReal(number)) < 0x1p63 ? wrap(static_cast<int64_t>(toReal(number)), to) : 0;
}

} // namespace warplint

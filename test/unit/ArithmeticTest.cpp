#include "checks/warp/value/LaneArithmetic.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APSInt.h>

#include <random>

namespace warplint {
namespace {

constexpr unsigned kLanes = 32;

/// LLVM's own integers as the oracle; nothing where C++ leaves the result undefined.
std::optional<int64_t> reference(Op op, int64_t x, int64_t y, ScalarType type) {
  const llvm::APSInt a(llvm::APInt(64, x).trunc(type.bits), !type.isSigned),
      b(llvm::APInt(64, y).trunc(type.bits), !type.isSigned);
  const auto number = [](const llvm::APSInt &value) { return value.extOrTrunc(64).getSExtValue(); };
  const bool canShift = y >= 0 && y < type.bits;
  switch (op) {
  case Op::Add: return number(a + b);
  case Op::Sub: return number(a - b);
  case Op::Mul: return number(a * b);
  case Op::Div: return y == 0 ? std::nullopt : std::optional(number(a / b));
  case Op::Rem: return y == 0 ? std::nullopt : std::optional(number(a % b));
  case Op::Shl: return canShift ? std::optional(number(a << y)) : std::nullopt;
  case Op::Shr: return canShift ? std::optional(number(a >> y)) : std::nullopt;
  case Op::And: return number(a & b);
  case Op::Or: return number(a | b);
  case Op::Xor: return number(a ^ b);
  case Op::Min: return number(std::min(a, b));
  case Op::Max: return number(std::max(a, b));
  case Op::Lt: return a < b;
  case Op::Le: return a <= b;
  case Op::Gt: return a > b;
  case Op::Ge: return a >= b;
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  }
  return std::nullopt;
}

class Arithmetic : public testing::Test {
protected:
  Value randomValue(ScalarType type) {
    const unsigned shift = random() % 64;
    const auto draw = [&](unsigned) { return convert(static_cast<int64_t>(random()) >> shift, kLong, type); };
    return random() % 3 == 0 ? constantValue(draw(0)) : lanes.generate(Provenance::warpWide(), draw);
  }
  Op randomOp() { return static_cast<Op>(random() % (static_cast<int>(Op::Ne) + 1)); }
  Value threadIndex() {
    return lanes.generate(Provenance::threadIndex(0, true), [](unsigned lane) { return lane; });
  }

  std::mt19937_64 random{1}; // NOLINT(bugprone-random-generator-seed): a failure must repeat
  LaneArithmetic lanes{kLanes};
};

TEST_F(Arithmetic, AgreesWithBruteForceInEveryLane) {
  for (int round = 0; round < 20000; ++round) {
    const ScalarType type{static_cast<uint8_t>(8 << random() % 4), random() % 2 == 0, false};
    const Op op = randomOp();
    const Value a = randomValue(type), b = randomValue(type), result = lanes.apply(op, a, b, type);
    for (unsigned lane = 0; lane < kLanes; ++lane)
      ASSERT_EQ(result.at(lane), reference(op, a.at(lane), b.at(lane), type).value_or(result.at(lane))) << round;
  }
}

TEST_F(Arithmetic, KnownBitsAreTheSameInEveryLane) {
  for (int round = 0; round < 20000; ++round) {
    Value value = randomValue(kUnsigned);
    for (int depth = 0; depth < 3; ++depth) {
      const Value other =
          random() % 4 == 0 ? randomValue(kUnsigned) : constantValue(static_cast<int64_t>(random() % 31 + 1));
      value = lanes.apply(randomOp(), value, other, kUnsigned);
    }
    const auto known = llvm::maskTrailingOnes<uint64_t>(std::min<unsigned>(value.from.knownBits(), 32));
    for (unsigned lane = 0; lane < kLanes; ++lane)
      ASSERT_EQ(value.at(lane) & known, value.number & known) << round;
  }
}

TEST_F(Arithmetic, NoOperationLosesASource) {
  const Value data = lanes.dataAt(threadIndex(), firstLanes(kLanes), kInt),
              size{2048, nullptr, Provenance::sampledArgument(3, false, true)};
  for (int op = 0; op <= static_cast<int>(Op::Ne); ++op) {
    const Provenance from = lanes.apply(static_cast<Op>(op), data, size, kInt).from;
    EXPECT_TRUE(from.isLaneData() && from.isSampled() && from.followsThread() && !from.isExact() &&
                !from.freeArgument());
    EXPECT_EQ(from.arguments(), 1U << 3);
    EXPECT_TRUE(lanes.apply(static_cast<Op>(op), opaqueValue(), size, kInt).from.isOpaque());
  }
}

TEST_F(Arithmetic, BlendsByMask) {
  const Value a = randomValue(kInt), b = threadIndex(), result = lanes.blend(0xF0F0, a, b);
  for (unsigned lane = 0; lane < kLanes; ++lane)
    EXPECT_EQ(result.at(lane), hasLane(0xF0F0, lane) ? a.at(lane) : b.at(lane));
}

TEST_F(Arithmetic, AnAssumedStrideLeavesNoStepUntilAFinerTermJoins) {
  const Value size{.number = 2048, .from = Provenance::sampledArgument(0, false, true)};
  const Value row = lanes.apply(Op::Mul, threadIndex(), size, kInt);
  EXPECT_TRUE(row.from.hasOpenStride());
  EXPECT_EQ(row.from.step.size, 0U);
  Value counter;
  counter.from.advance(1, false);
  EXPECT_EQ(lanes.apply(Op::Add, row, counter, kInt).from.step.size, 1U);
  EXPECT_TRUE(lanes.apply(Op::Shl, threadIndex(), size, kInt).from.isOpaque());
}

TEST_F(Arithmetic, LanesThatReadOneAddressAgree) {
  const Value data =
      lanes.dataAt(lanes.apply(Op::Div, threadIndex(), constantValue(8), kInt), firstLanes(kLanes), kInt);
  EXPECT_EQ(data.from.sharedBy(), 8);
  EXPECT_EQ(data.at(0), data.at(7));
  EXPECT_NE(data.at(7), data.at(8));
}

} // namespace
} // namespace warplint

#include "checks/measure/Time.h"

#include "checks/measure/Cure.h"
#include "test/unit/HandTrace.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {
using Kind = Event::Kind;

/// The trace stands for each of a block's eight warps.
Estimate estimate(Trace trace, int64_t blocks, const Cure &cure = {}, int64_t registers = 0,
                  const Target &target = defaultTarget()) {
  for (Event &event : trace.events)
    event.weight *= 8;
  return estimateTime(
      cure.appliedTo({trace, measureBlock(trace, target), {}, {{blocks, 1, 1}, 256, 0, registers}, target}));
}

/// Loads that each wait for the one before, or for nothing.
HandTrace loads(int count, bool areChained, int64_t stride = 4) {
  HandTrace trace;
  EventId last = kNoEvent;
  for (int load = 0; load < count; ++load)
    last = trace.access({.kind = Kind::Load, .site = 0, .inputs = {areChained ? last : kNoEvent}}, int64_t{load} << 20,
                        stride);
  trace.access({.kind = Kind::Store, .site = 1, .inputs = {last}}, 0, 4);
  return trace;
}

TEST(Time, OfAStreamIsItsBytesAtDramSpeed) {
  constexpr int64_t kBlocks = 1 << 20;
  const Estimate stream = estimate(loads(7, false), kBlocks);
  const Rates &rates = defaultTarget().rates;
  EXPECT_EQ(stream.bound(), Unit::Dram);
  EXPECT_NEAR(stream.microseconds / (kBlocks * 256 * 4 * 8 / rates.dramBytes / rates.cyclesPerMicrosecond), 1, 0.1);
  EXPECT_GT(stream.shares.at(0), 4 * stream.shares.at(1));
}

TEST(Time, OfAChainIsItsLatenciesUnlessManyWarpsHideThem) {
  const Rates &rates = defaultTarget().rates;
  const Estimate chain = estimate(loads(16, true), 1);
  EXPECT_EQ(chain.bound(), Unit::Latency);
  EXPECT_NEAR(chain.microseconds / (16 * rates.dramLatency / rates.cyclesPerMicrosecond), 1, 0.1);
  EXPECT_GT(chain.microseconds, 8 * estimate(loads(16, false), 1).microseconds);
  EXPECT_GT(chain.microseconds, 8 * estimate(loads(16, true), 1, {.unchained = {0}}).microseconds);
  EXPECT_LT(estimate(loads(16, true), 1 << 20).microseconds, 1.5 * estimate(loads(16, false), 1 << 20).microseconds);
}

TEST(Time, GrowsWithTheWavesThatRegistersForce) {
  const Estimate lean = estimate(loads(16, true), 1 << 14, {}, 32), heavy = estimate(loads(16, true), 1 << 14, {}, 255);
  EXPECT_EQ(heavy.occupancy.limiter, "registers");
  EXPECT_NEAR(heavy.units[Unit::Latency] / lean.units[Unit::Latency], 8, 0.5);
}

TEST(Time, ACureGainsOnlyWhereItsSiteHoldsTheKernelUp) {
  const auto gainOf = [](const Trace &trace) {
    return estimate(trace, 1 << 16).microseconds / estimate(trace, 1 << 16, {.ideal = {0}}).microseconds;
  };
  HandTrace trace = loads(2, false, 4096);
  EXPECT_GT(gainOf(trace), 4);
  trace.work(4000);
  EXPECT_LT(gainOf(trace), 1.05);
}

TEST(Time, AtomicsOnOneAddressTakeTurns) {
  const auto adding = [](int64_t stride) {
    HandTrace trace;
    trace.access({.kind = Kind::Atomic, .site = 0}, 0, stride);
    trace.accesses.back().isFloat = true;
    if (stride == 0)
      trace.accesses.back().address.from = Provenance::startOf(kFirstRegion, false);
    return trace;
  };
  EXPECT_EQ(estimate(adding(0), 1 << 16).bound(), Unit::Atomics);
  EXPECT_GT(estimate(adding(0), 1 << 16).microseconds, 100 * estimate(adding(4), 1 << 16).microseconds);
}

TEST(Time, FollowsTheTargetsOwnRates) {
  const Target &older = targetNamed("sm_80");
  EXPECT_FALSE(older.rates.isMeasured);
  EXPECT_NEAR(estimate(loads(7, false), 1 << 20, {}, 0, older).microseconds /
                  estimate(loads(7, false), 1 << 20).microseconds,
              defaultTarget().gpu.gigabytesPerSecond / older.gpu.gigabytesPerSecond, 0.1);
}

} // namespace
} // namespace warplint

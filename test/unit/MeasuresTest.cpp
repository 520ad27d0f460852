#include "checks/measure/Measures.h"

#include "checks/measure/Requests.h"
#include "test/unit/HandTrace.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {
using Kind = Event::Kind;

Measures measure(const Trace &trace) { return measureBlock(trace, defaultTarget()); }

TEST(Measures, CountSectorsAndWavefrontsByWeight) {
  HandTrace trace;
  trace.access({.kind = Kind::Load, .site = 0, .weight = 3}, 0, 4);
  trace.access({.kind = Kind::Load, .site = 1}, 0, 4096);
  trace.access({.kind = Kind::Store, .site = 2}, 0, 8, Space::Shared);
  const Measures measures = measure(trace);
  EXPECT_EQ(measures.accesses.at(0).actual, 12);
  EXPECT_EQ(measures.accesses.at(1).ratio(), 8);
  EXPECT_EQ(measures.accesses.at(1).worst.stride, 4096);
  EXPECT_EQ(measures.accesses.at(2).ratio(), 2);
}

TEST(Measures, LeaveUncertainAccessesOutOfRatios) {
  HandTrace trace;
  trace.access({.kind = Kind::Load, .site = 0}, 0, 4096);
  trace.accesses.back().isUncertain = true;
  EXPECT_EQ(measure(trace).accesses.at(0).requests, 1);
  EXPECT_EQ(measure(trace).accesses.at(0).ratio(), 1);
}

TEST(Requests, MergeOnlyWhatIsAlignedAndNotFenced) {
  const auto widthsOf = [](int64_t alignment, bool isFenced) {
    HandTrace trace;
    for (const int64_t offset : {0, 4, 8, 12}) {
      if (isFenced && offset == 8)
        trace.add({.kind = Kind::Fence});
      trace.access({.kind = Kind::Load, .site = 0}, offset, 16, Space::Global, alignment);
    }
    std::vector<unsigned> widths;
    for (const Request &request : requestsOf(trace))
      widths.push_back(request.width);
    return widths;
  };
  EXPECT_EQ(widthsOf(16, false), std::vector<unsigned>({16}));
  EXPECT_EQ(widthsOf(16, true), std::vector<unsigned>({8, 8}));
  EXPECT_EQ(widthsOf(4, false), std::vector<unsigned>({4, 4, 4, 4}));
}

TEST(Requests, DropALoadThatNothingReads) {
  HandTrace trace;
  trace.access({.kind = Kind::Load, .site = 0}, 0, 4);
  trace.accesses.back().isUsed = false;
  EXPECT_TRUE(requestsOf(trace).empty());
}

TEST(Divergence, ChargesIdleLanesAndAMissedBarrierToTheirBranch) {
  constexpr LaneMask kLow = firstLanes(8), kHigh = kWarp & ~kLow;
  HandTrace trace;
  trace.add({.kind = Kind::Branch, .site = 5, .detail = 0});
  const EventId first = trace.add({.kind = Kind::Stop, .site = 5, .lanes = kHigh});
  trace.work(10, kLow);
  const EventId end = trace.add({.kind = Kind::Resume, .lanes = kHigh});
  trace.branches.push_back({.arms = {{kLow, first, end}, {kHigh, end, end}}, .isDecided = true});
  const BranchObservation seen = measure(trace).branches.at(5);
  EXPECT_GT(seen.longestArm, 0);
  EXPECT_DOUBLE_EQ(seen.idle, seen.longestArm * 24 / 32);
  EXPECT_EQ(seen.workingLanes, 8);

  trace.events[end] = {.kind = Kind::Barrier, .site = 6, .detail = 0, .lanes = kLow, .weight = 1};
  trace.syncs.push_back({kWarp});
  EXPECT_EQ(measure(trace).syncs.at(6).splitBy, 5U);
  EXPECT_EQ(measure(trace).syncs.at(6).arrived, 8U);
}

} // namespace
} // namespace warplint

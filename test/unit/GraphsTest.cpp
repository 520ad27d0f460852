#include "record/library/Graphs.h"

#include <gtest/gtest.h>

namespace warplint::recorder {
namespace {

const Shape kWide{{1056, 1, 1}, {256, 1, 1}, 0}, kNarrow{{64, 1, 1}, {256, 1, 1}, 0};

TEST(Graphs, CountsEachNodeButTimesNoneThatLookAlike) {
  Graphs graphs;
  Tally large{}, small{}, other{};
  graphs.set(&graphs,
             {{&large, "scale", kWide, &large}, {&small, "scale", kWide, &small}, {&other, "scale", kNarrow, &other}});
  graphs.launch(&graphs, 1);
  graphs.launch(&graphs, 2);
  EXPECT_EQ(large.count, 2U);
  EXPECT_EQ(small.count, 2U);
  EXPECT_EQ(graphs.tallyFor(1, "scale", kWide), std::optional<Tally *>(nullptr));
  EXPECT_EQ(graphs.tallyFor(1, "scale", kNarrow), &other);
  EXPECT_EQ(graphs.tallyFor(1, "conditional", kWide), std::nullopt);
}

TEST(Graphs, ALaunchKeepsTheNodesThatItHad) {
  Graphs graphs;
  Tally before{}, after{};
  graphs.set(&graphs, {{&before, "scale", kWide, &before}});
  graphs.launch(&graphs, 1);
  graphs.set(&graphs, {{&before, "scale", kWide, &after}});
  graphs.launch(&graphs, 2);
  EXPECT_EQ(graphs.tallyFor(1, "scale", kWide), &before);
  EXPECT_EQ(graphs.tallyFor(2, "scale", kWide), &after);
}

} // namespace
} // namespace warplint::recorder

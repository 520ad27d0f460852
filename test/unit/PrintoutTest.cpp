#include "driver/tune/Printout.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {

std::string differenceOf(llvm::StringRef before, llvm::StringRef after) {
  return Printout(before, before).differenceFrom(after);
}

TEST(Printout, AnotherVerdictDiffers) {
  EXPECT_EQ(differenceOf("PASS\n", "PASS\n"), "");
  EXPECT_EQ(differenceOf("PASS\n", "FAIL\n"), "other words");
}

TEST(Printout, ANumberMayBeRoundedAnotherWay) {
  EXPECT_EQ(differenceOf("energy = 1000.0\n", "energy = 1000.5\n"), "");
  EXPECT_EQ(differenceOf("energy = 1000.0\n", "energy = 1002.0\n"), "1002 in place of 1000");
  EXPECT_EQ(differenceOf("error: 1e-7\n", "error: 3e-7\n"), "");
  EXPECT_EQ(differenceOf("sums 1 2\n", "sums 1\n"), "another count of numbers");
}

TEST(Printout, ANumberThatIsLostDiffers) { EXPECT_NE(differenceOf("sum 1.5\n", "sum nan\n"), ""); }

TEST(Printout, TimesAndSpeedsMayChange) {
  EXPECT_EQ(differenceOf("kernel: 4 ms\n120 GB/s\n", "kernel: 900 us\n530 GB/s\n"), "");
  EXPECT_EQ(differenceOf("size time\n64 0.5\n", "size time\n64 0.1\n"), "");
  EXPECT_NE(differenceOf("took 4 ms\nsum 7\n", "took 2 ms\nsum 8\n"), "");
}

TEST(Printout, AResultIsNoTimeForAPartOfItsName) {
  for (const std::string name : {"estimate", "intersections", "generated", "second moment", "iterates", "perfect"})
    EXPECT_NE(differenceOf(name + " 7\n", name + " 8\n"), "") << name;
}

TEST(Printout, WhatVariesInTheOriginalIsLeftOut) {
  const Printout printout("seed 1, sum 7\n", "seed 2, sum 7\n");
  EXPECT_EQ(printout.differenceFrom("seed 3, sum 7\n"), "");
  EXPECT_EQ(printout.differenceFrom("seed 3, sum 8\n"), "8 in place of 7");
}

} // namespace
} // namespace warplint

#include "record/library/Journal.h"

#include <gtest/gtest.h>
#include <llvm/Testing/Support/SupportHelpers.h>

#include <set>

namespace warplint::recorder {
namespace {

Parameters holding(uint64_t word) { return {std::string(reinterpret_cast<const char *>(&word), sizeof(word))}; }

TEST(Journal, StaysSmallWhateverAKernelIsGiven) {
  const llvm::unittest::TempDir folder("journal", /*Unique=*/true);
  Journal journal(folder.path().str());
  std::set<const Tally *> tallies;
  for (uint64_t step = 0; step < 10'000; ++step) {
    const Parameters parameters = holding(step);
    tallies.insert(journal.tallyFor("stepped", {{8, 1, 1}, {64, 1, 1}, 0}, &parameters));
  }
  // One more each from 16, 256 and 4096 on.
  EXPECT_EQ(tallies.size(), Journal::kExactEntries + 3);
  // A grid of another order of size gets an entry of its own.
  EXPECT_FALSE(tallies.contains(journal.tallyFor("stepped", {{4096, 1, 1}, {64, 1, 1}, 0}, nullptr)));
}

TEST(Journal, KeepsALargeRunApartFromASmallTestInTheSameGrid) {
  const llvm::unittest::TempDir folder("journal", /*Unique=*/true);
  Journal journal(folder.path().str());
  const auto tallyOf = [&](uint64_t count) {
    const Parameters parameters = holding(count);
    return journal.tallyFor("sum", {{8, 1, 1}, {64, 1, 1}, 0}, &parameters);
  };
  const std::set<const Tally *> tests{tallyOf(100), tallyOf(101), tallyOf(102), tallyOf(103)};
  EXPECT_TRUE(tests.contains(tallyOf(104)));
  EXPECT_FALSE(tests.contains(tallyOf(1'000'000)));
  EXPECT_EQ(tallyOf(1'000'000), tallyOf(1'000'001));
}

TEST(Journal, TellsBuffersApartOnlyByTheirAlignment) {
  const llvm::unittest::TempDir folder("journal", /*Unique=*/true);
  Journal journal(folder.path().str());
  const auto tallyAt = [&](uint64_t address) {
    const Parameters parameters = holding(address);
    return journal.tallyFor("copy", {{8, 1, 1}, {64, 1, 1}, 0}, &parameters);
  };
  EXPECT_EQ(tallyAt(0x7f00'0000'0000), tallyAt(0x7f00'1000'0000));
  EXPECT_NE(tallyAt(0x7f00'0000'0000), tallyAt(0x7f00'0000'0004));
}

} // namespace
} // namespace warplint::recorder

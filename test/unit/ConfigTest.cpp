#include "driver/project/Config.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {

std::string errorOf(const std::string &text) { return llvm::toString(Config::parse(text, "/c").takeError()); }

TEST(Config, AcceptsEmptyFilesAndEntries) {
  EXPECT_EQ(errorOf(""), "");
  EXPECT_EQ(errorOf("# nothing yet\r\nexclude:\r\nkernels:\r\n"), "");
}

TEST(Config, NamesThePlaceAndTheCause) {
  EXPECT_EQ(errorOf("thresholds:\n  speed-up: 2"), "/c:2:3: unknown key 'speed-up'; did you mean 'speedup'?");
  EXPECT_EQ(errorOf("thresholds: {ratio: .nan}"), "/c:1:21: expected a number above 1");
  EXPECT_EQ(errorOf("severities: {bank-conflict: warn}"), "/c:1:29: unknown severity 'warn'; did you mean 'warning'?");
  EXPECT_EQ(errorOf("kernels: {k: {arguments: {n: many}}}"), "/c:1:30: expected a number, true or false");
  EXPECT_EQ(errorOf("flags: []\nflags: []"), "/c:2:1: 'flags' is given twice");
  EXPECT_EQ(errorOf("- checks"), "/c:1:1: expected `key: value` entries");
  EXPECT_EQ(errorOf(std::string(2 << 20, ' ')), "/c: larger than the limit of 1 MiB");
}

TEST(Config, LaterHintsWin) {
  const Config config = llvm::cantFail(Config::parse(
      "kernels:\n  '*': {block: 128, arguments: {n: 1, m: true}}\n  k: {block: [8, 4], arguments: {n: 2}}", "/c"));
  const KernelHints hints = hintsFor({"k"}, config.kernels);
  EXPECT_EQ(hints.block, (Dim3{8, 4, 1}));
  EXPECT_EQ(hints.arguments, (std::map<std::string, double>{{"m", 1}, {"n", 2}}));
}

} // namespace
} // namespace warplint

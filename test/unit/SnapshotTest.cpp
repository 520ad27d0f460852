#include "record/library/Snapshot.h"

#include "validation/Capture.h"

#include <gtest/gtest.h>
#include <llvm/Testing/Support/SupportHelpers.h>

#include <filesystem>

namespace warplint::recorder {
namespace {

constexpr uint64_t kFirst = 0x7f00'0000'0000, kSecond = kFirst + (1 << 24), kThird = kSecond + (1 << 24);

std::string wordOf(uint64_t word) { return {reinterpret_cast<const char *>(&word), sizeof(word)}; }

struct FakeMemory : DeviceMemory {
  std::optional<Region> allocationAt(uint64_t address) const override {
    for (const auto &[start, contents] : allocations)
      if (address - start < std::max<uint64_t>(contents.size(), claimedBytes))
        return Region{start, std::max<uint64_t>(contents.size(), claimedBytes), ""};
    return std::nullopt;
  }
  bool read(const Region &region, char *into) const override {
    llvm::copy(allocations.at(region.address), into);
    return true;
  }

  std::map<uint64_t, std::string> allocations{
      {kFirst, wordOf(kSecond + 4)}, {kSecond, "pointed at"}, {kThird, "unused"}};
  uint64_t claimedBytes = 0;
};

class SnapshotTest : public testing::Test {
protected:
  Snapshot write(const std::vector<Region> &variables = {}) {
    return SnapshotWriter(folder.path().str()).write(memory, {wordOf(7), wordOf(kFirst)}, variables);
  }
  llvm::Expected<Capture> read(const Snapshot &snapshot) const { return Capture::read(folder.path(snapshot.name)); }

  const llvm::unittest::TempDir folder{"snapshot", /*Unique=*/true};
  FakeMemory memory;
};

TEST_F(SnapshotTest, FollowsPointersInsideBuffersAndNoFurther) {
  const Capture capture = llvm::cantFail(read(write()));
  EXPECT_EQ(capture.files.size(), 2U);
  EXPECT_NE(capture.lines.find(std::to_string(kSecond) + " 10 "), std::string::npos);
}

TEST_F(SnapshotTest, FollowsAPointerIntoAnotherRangeOfAddresses) {
  constexpr uint64_t kPool = 0x3'0200'0000;
  memory.allocations = {{kFirst, wordOf(kPool)}, {kPool, "from a pool"}};
  EXPECT_EQ(llvm::cantFail(read(write())).files.size(), 2U);
}

TEST_F(SnapshotTest, NamesTheModulesVariables) {
  EXPECT_NE(llvm::cantFail(read(write({{kThird, 6, "table"}}))).lines.find(".bin table\n"), std::string::npos);
}

TEST_F(SnapshotTest, SkipsALaunchPastTheLimitBeforeItReadsAnything) {
  memory.claimedBytes = kMostCaptureBytes + 1;
  memory.allocations = {{kFirst, ""}};
  const Snapshot snapshot = write();
  EXPECT_EQ(snapshot.name, "");
  EXPECT_EQ(snapshot.problem, "it can reach more than the 4 GiB that a capture holds");
}

TEST_F(SnapshotTest, IsRefusedOnceAFileIsCutShort) {
  const Snapshot snapshot = write();
  std::filesystem::resize_file(llvm::cantFail(read(snapshot)).files.front(), 1);
  EXPECT_TRUE(llvm::toString(read(snapshot).takeError()).ends_with("is missing or cut short"));
}

TEST_F(SnapshotTest, IsRefusedInANewerVersion) {
  std::ofstream(folder.path("new.txt").c_str()) << "capture 2\n";
  EXPECT_TRUE(llvm::toString(read({"new.txt", ""}).takeError()).ends_with("a newer warplint wrote this"));
}

} // namespace
} // namespace warplint::recorder

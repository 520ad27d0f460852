#include "checks/launch/LaunchReader.h"
#include "checks/launch/TextHashes.h"
#include "checks/launch/Vocabulary.h"
#include "test/unit/TestUnit.h"

namespace warplint {
namespace {

/// For each launch of `k(float *, int)`: the grid's and the block's x, and the integer, where every unknown is 1000.
std::vector<Dim3> launchesIn(const std::string &host) {
  std::vector<Dim3> found;
  TestUnit::parse("__global__ void k(float *x, int n) {}\n" + host, [&](const TestUnit &test) {
    LaunchReader reader(test.index);
    for (const Launch *launch : reader.launchesOf(test.function("k"))) {
      std::vector<int64_t> values(launch->terms.size(), 1000);
      launch->terms.evaluate(values);
      found.push_back({values[launch->grid[0]], values[launch->block[0]], values[launch->arguments[1].at(0)]});
    }
  });
  return found;
}

TEST(Launches, AreFormulasOverWhatTheSourceLeavesOpen) {
  EXPECT_EQ(launchesIn(R"(
    int blocksFor(int n, int size) { return (n + size - 1) / size; }
    void run(float *x, int n) {
      int size = 256;
      if (n < 4096) size = 64;
      k<<<blocksFor(n, size), size>>>(x, 2 * n);
    })"),
            (std::vector<Dim3>{{16, 64, 2000}}));
}

TEST(Launches, TakeTheirSizesFromEachCaller) {
  EXPECT_EQ(launchesIn(R"(
    void wrap(float *x, int n, int size) { k<<<n / size, size>>>(x, n); }
    void run(float *x) { wrap(x, 512, 128); wrap(x, 4096, 32); })"),
            (std::vector<Dim3>{{4, 128, 512}, {128, 32, 4096}}));
}

TEST(Launches, InASwitchSeeOnlyTheArmsThatFallThroughToThem) {
  EXPECT_EQ(launchesIn(R"(
    void run(float *x, int mode) {
      int size = 32;
      switch (mode) {
      case 1: size = 64; k<<<1, size>>>(x, 1); break;
      case 2: k<<<2, size>>>(x, 2); break;
      }
    })"),
            (std::vector<Dim3>{{1, 64, 1}, {2, 32, 2}}));
}

TEST(Launches, ForgetWhatAnUnknownFunctionMayChange) {
  EXPECT_EQ(launchesIn("void choose(int *);\nvoid run(float *x) { int n = 5; choose(&n); k<<<n, 32>>>(x, n); }"),
            (std::vector<Dim3>{{1000, 32, 1000}}));
}

TEST(TextHashes, FollowWhatAKernelUsesButNotItsLayout) {
  const auto hashOf = [](const std::string &code) {
    std::string hash;
    TestUnit::parse(code, [&](const TestUnit &test) { hash = hashOfKernel(test.function("k")); });
    return hash;
  };
  const std::string kernel = "__global__ void k(int *x) { x[STEP * threadIdx.x] = 0; }";
  const std::string hash = hashOf("#define STEP 1\n" + kernel);
  EXPECT_EQ(hash,
            hashOf("#define STEP 1\nint other;\n__global__ void k(int* x) {\n// Zero.\nx[STEP*threadIdx.x] = 0;\n}"));
  EXPECT_NE(hash, hashOf("#define STEP 2\n" + kernel));
}

TEST(Vocabulary, FillsOnlyWhatAPatternMarks) {
  EXPECT_EQ(Vocabulary{.thread = "work-item"}.fill("$threads of a $block read threadIdx"),
            "work-items of a block read threadIdx");
}

} // namespace
} // namespace warplint

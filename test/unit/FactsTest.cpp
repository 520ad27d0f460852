#include "checks/facts/Dependences.h"
#include "test/unit/TestUnit.h"

#include <llvm/Support/FormatVariadic.h>

#include <random>

namespace warplint {
namespace {
using namespace clang;

bool isIndependent(const TestUnit &test, StringRef name) {
  Forms forms(test.unit.ast);
  const std::optional<CountedLoop> loop = CountedLoop::read(test.first<ForStmt>(name), forms);
  return loop && areIterationsIndependent(*loop, {}, {}, forms);
}

/// `a * i + b * j + c`, for `i` below 12 and `j` below 4.
struct Index {
  int a, b, c;

  bool meets(const Index &other) const {
    for (int at = 0; at < 48; ++at)
      for (int there = 0; there < 48; ++there)
        if (at / 4 != there / 4 && valueAt(at) == other.valueAt(there))
          return true;
    return false;
  }
  int valueAt(int at) const { return a * (at / 4) + b * (at % 4) + c; }
  std::string text() const { return llvm::formatv("{0} * i + {1} * j + {2}", a, b, c); }
};

TEST(Dependences, NeverMissOneThatBruteForceFinds) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const auto draw = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  std::vector<bool> meets;
  std::string code;
  for (int number = 0; number < 400; ++number) {
    const Index store{draw(-9, 9), draw(-2, 2), draw(0, 3)};
    const Index load{number % 4 == 0 ? draw(-9, 9) : store.a, store.b, number % 2 == 0 ? draw(0, 9) : store.c};
    meets.push_back(store.meets(load) || store.meets(store));
    code += llvm::formatv("__global__ void k{0}(float *x) {{ for (int i = 0; i < 12; ++i) for (int j = 0; j < 4; ++j) "
                          "x[{1}] = x[{2}]; }\n",
                          number, store.text(), load.text());
  }
  TestUnit::parse(code, [&](const TestUnit &test) {
    size_t proved = 0;
    for (const auto [number, isDependent] : llvm::enumerate(meets))
      if (isIndependent(test, "k" + std::to_string(number))) {
        EXPECT_FALSE(isDependent) << "k" << number;
        ++proved;
      }
    EXPECT_GT(proved, 50U);
  });
}

TEST(Dependences, SeeThroughHelpersButNotPastWhatIsHidden) {
  TestUnit::parse(R"(
    __device__ void put(float *row, int k, float value) { row[k] = value; }
    __device__ void elsewhere(float *);
    __global__ void helper(float *y, int n) { for (int k = 0; k < n; ++k) put(y + threadIdx.x * n, k, __expf(k)); }
    __global__ void gather(float *y, int *to, int n) { for (int k = 0; k < n; ++k) put(y, to[k], 1); }
    __global__ void hidden(float *y, int n) { for (int k = 0; k < n; ++k) elsewhere(y + k); }
    __global__ void assembly(float *y, int n) { for (int k = 0; k < n; ++k) asm volatile("membar.gl;"); })",
                  [](const TestUnit &test) {
                    EXPECT_TRUE(isIndependent(test, "helper"));
                    for (const StringRef name : {"gather", "hidden", "assembly"})
                      EXPECT_FALSE(isIndependent(test, name)) << name.str();
                  });
}

} // namespace
} // namespace warplint

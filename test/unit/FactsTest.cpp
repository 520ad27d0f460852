#include "checks/facts/ParallelLoop.h"
#include "checks/facts/ThreadPlace.h"
#include "test/unit/TestUnit.h"

#include <llvm/Support/FormatVariadic.h>

#include <random>

namespace warplint {
namespace {
using namespace clang;

bool isIndependent(const TestUnit &test, StringRef name) {
  Forms forms(test.unit.ast);
  const std::optional<CountedLoop> loop = CountedLoop::read(test.first<ForStmt>(name), forms);
  return loop && Carried::Nothing == carriedInMemory(*loop, {}, {}, forms);
}

/// Numbers that are the same in every run.
class Dice {
public:
  int roll(int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); }

private:
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): a test must repeat.
};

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

/// `meets` says for each kernel, from `k0` on, whether brute force found a dependence.
void expectProofsAreSound(const std::string &code, const std::vector<bool> &meets) {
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

TEST(Dependences, NeverMissOneThatBruteForceFinds) {
  Dice dice;
  std::vector<bool> meets;
  std::string code;
  for (int number = 0; number < 400; ++number) {
    const Index store{dice.roll(-9, 9), dice.roll(-2, 2), dice.roll(0, 3)};
    const Index load{number % 4 == 0 ? dice.roll(-9, 9) : store.a, store.b,
                     number % 2 == 0 ? dice.roll(0, 9) : store.c};
    meets.push_back(store.meets(load) || store.meets(store));
    code += llvm::formatv("__global__ void k{0}(float *x) {{ for (int i = 0; i < 12; ++i) for (int j = 0; j < 4; ++j) "
                          "x[{1}] = x[{2}]; }\n",
                          number, store.text(), load.text());
  }
  expectProofsAreSound(code, meets);
}

TEST(Dependences, FollowAssignmentsVectorsAndSmallFloats) {
  const std::vector<std::pair<const char *, bool>> loops{
      {"at = i + 1; x[at] += 1;", true},
      {"at = i; if (n > 3) at = 0; x[at] += 1;", false},
      {"if (n > i) at = i; x[at] += 1;", false},
      {"at = i; for (int j = 0; j < 2; ++j) { x[at] += 1; at = 0; }", false},
      {"if (n) ((float4 *)x)[i] = {}; else for (int j = 0; j < 4; ++j) x[4 * i + j] = 0;", true},
      {"if (n) ((float4 *)x)[i] = {}; else for (int j = 0; j < 5; ++j) x[4 * i + j] = 0;", false},
      {"h[i] += h[i] * h[i];", true},
      {"h[i] += h[i] * h[i + 1];", false}};
  std::string code = "#include <cuda_fp16.h>\n";
  for (const auto [number, loop] : llvm::enumerate(loops))
    code += llvm::formatv("__global__ void k{0}(float *x, __half *h, int n) {{ int at = 0; "
                          "for (int i = 0; i < 12; ++i) {{ {1} } }\n",
                          number, loop.first);
  TestUnit::parse(code, [&](const TestUnit &test) {
    for (const auto [number, loop] : llvm::enumerate(loops))
      EXPECT_EQ(isIndependent(test, "k" + std::to_string(number)), loop.second) << loop.first;
  });
}

TEST(Dependences, KeepRowsAndColumnsApartOnlyWhereBruteForceDoes) {
  using Coordinate = std::pair<const char *, int (*)(int, int, int)>;
  const std::array<Coordinate, 6> coordinates{{{"t", [](int t, int, int) { return t; }},
                                               {"i", [](int, int i, int) { return i; }},
                                               {"(i + 1)", [](int, int i, int) { return i + 1; }},
                                               {"(i + 2)", [](int, int i, int) { return i + 2; }},
                                               {"(n - 1 - t)", [](int t, int, int n) { return n - 1 - t; }},
                                               {"(n - 1 - i)", [](int, int i, int n) { return n - 1 - i; }}}};
  Dice dice;
  std::vector<bool> meets;
  std::string code;
  for (int number = 0; number < 400; ++number) {
    std::array<Coordinate, 4> picks;
    llvm::for_each(picks, [&](Coordinate &pick) { pick = coordinates[dice.roll(0, 5)]; });
    const auto elementOf = [&](size_t first, int t, int i, int n) {
      return picks[first].second(t, i, n) * n + picks[first + 1].second(t, i, n);
    };
    bool meet = false;
    for (const int n : llvm::seq(1, 10))
      for (const int t : llvm::seq(n / 2))
        for (const int i : llvm::seq(t, n - 1 - t))
          for (const int other : llvm::seq(t, n - 1 - t))
            meet |= i != other &&
                    llvm::is_contained({elementOf(0, t, other, n), elementOf(2, t, other, n)}, elementOf(0, t, i, n));
    meets.push_back(meet);
    code += llvm::formatv(
        "__global__ void k{0}(float *x, int n) {{ const int t = threadIdx.x; for (int i = t; i < n - 1 - t; ++i) "
        "x[{1} * n + {2}] = x[{3} * n + {4}]; }\n",
        number, picks[0].first, picks[1].first, picks[2].first, picks[3].first);
  }
  expectProofsAreSound(code, meets);
}

/// What the statements of a generated loop change.
struct State {
  int s = 3, m = -7, t = 1;
};
#define WARPLINT_STATEMENT(...)                                                                                        \
  {                                                                                                                    \
    #__VA_ARGS__, []([[maybe_unused]] int &s, [[maybe_unused]] int &m, [[maybe_unused]] int &t,                        \
                     [[maybe_unused]] int v) { __VA_ARGS__ }                                                           \
  }

TEST(ParallelLoops, GiveTheSameInAnyOrder) {
  using Statement = std::pair<const char *, void (*)(int &, int &, int &, int)>;
  const std::vector<Statement> statements {
    WARPLINT_STATEMENT(s += v;), WARPLINT_STATEMENT(s = v - 1 + s;), WARPLINT_STATEMENT(s = v - s;),
        WARPLINT_STATEMENT(s -= t;), WARPLINT_STATEMENT(s += m;), WARPLINT_STATEMENT(t = v * 2;),
        WARPLINT_STATEMENT(t = v + 1;), WARPLINT_STATEMENT(if (v > 3) t = v;), WARPLINT_STATEMENT(if (v > m) m = v;),
        WARPLINT_STATEMENT(m = v < m ? v : m;), WARPLINT_STATEMENT(m = t > m ? t : m;),
        WARPLINT_STATEMENT(if (v > m) m = t;), WARPLINT_STATEMENT(if (v > 2)++ s;),
        WARPLINT_STATEMENT(if (s > 9) s += v;)
  };
  Dice dice;
  std::vector<bool> dependsOnOrder;
  std::string code;
  for (int number = 0; number < 400; ++number) {
    std::array<Statement, 3> body;
    llvm::for_each(body,
                   [&](Statement &pick) { pick = statements[dice.roll(0, static_cast<int>(statements.size()) - 1)]; });
    std::array values{-9, 1, 4, 8, 20};
    std::set<std::pair<int, int>> results;
    do {
      State state;
      for (const int v : values)
        for (const Statement &statement : body)
          statement.second(state.s, state.m, state.t, v);
      results.emplace(state.s, state.m);
    } while (std::ranges::next_permutation(values).found);
    dependsOnOrder.push_back(results.size() > 1);
    code += llvm::formatv("__global__ void k{0}(int *x, int *y) {{ int s = 3, m = -7, t = 1; for (int i = 0; i < 5; "
                          "++i) {{ const int v = x[i]; "
                          "{1} {2} {3} } y[0] = s; y[1] = m; }\n",
                          number, body[0].first, body[1].first, body[2].first);
  }
  TestUnit::parse(code, [&](const TestUnit &test) {
    size_t proved = 0;
    for (const auto [number, depends] : llvm::enumerate(dependsOnOrder)) {
      Forms forms(test.unit.ast);
      const auto read = ParallelLoop::read(test.first<ForStmt>("k" + std::to_string(number)), {}, forms);
      if (const auto *loop = std::get_if<ParallelLoop>(&read); loop && loop->carried != Carried::Something) {
        EXPECT_FALSE(depends) << "k" << number;
        ++proved;
      }
    }
    EXPECT_GT(proved, 40U);
  });
}

#undef WARPLINT_STATEMENT
#define WARPLINT_TERM(...)                                                                                             \
  {#__VA_ARGS__, []([[maybe_unused]] int t, [[maybe_unused]] int b, [[maybe_unused]] int w, [[maybe_unused]] int g) {  \
     return __VA_ARGS__;                                                                                               \
   }}

TEST(ThreadPlace, IsUniformOrFlatOnlyWhereBruteForceAgrees) {
  using Term = std::pair<const char *, int (*)(int, int, int, int)>;
  const std::vector<Term> terms{WARPLINT_TERM(t),     WARPLINT_TERM(b * w), WARPLINT_TERM(b * w + t),
                                WARPLINT_TERM(w * g), WARPLINT_TERM(b),     WARPLINT_TERM((t + w * b) / 2),
                                WARPLINT_TERM(t % 2), WARPLINT_TERM(b * 4), WARPLINT_TERM(3)};
  std::string code = "#define t threadIdx.x\n#define b blockIdx.x\n#define w blockDim.x\n#define g gridDim.x\n";
  for (const size_t number : llvm::seq(terms.size() * terms.size()))
    code += llvm::formatv("__global__ void k{0}(int *x) {{ x[({1}) + ({2})] = 0; }\n", number,
                          terms[number / terms.size()].first, terms[number % terms.size()].first);
  TestUnit::parse(code, [&](const TestUnit &test) {
    size_t flat = 0, uniform = 0;
    for (const size_t number : llvm::seq(terms.size() * terms.size())) {
      const auto valueAt = [&](int thread, int width) {
        const auto of = [&](const Term &term) {
          return term.second(thread % width, thread / width, width, 12 / width);
        };
        return of(terms[number / terms.size()]) + of(terms[number % terms.size()]);
      };
      Forms forms(test.unit.ast);
      const auto &element = test.first<ArraySubscriptExpr>("k" + std::to_string(number));
      const auto &kernel = *cast<FunctionDecl>(variableNamedBy(*element.getBase()->IgnoreImpCasts())->getDeclContext());
      const bool isFlat = knowsOnlyFlatIndex(kernel, 0, /*mayKnowCount=*/true, forms),
                 isAlike = isUniform(*element.getIdx(), nullptr, forms);
      for (const int thread : llvm::seq(12))
        for (const int width : {2, 3, 4, 6}) {
          EXPECT_TRUE(!isFlat || valueAt(thread, width) == valueAt(thread, 12)) << "k" << number;
          EXPECT_TRUE(!isAlike || valueAt(thread, width) == valueAt(thread / width * width, width)) << "k" << number;
        }
      flat += isFlat ? 1 : 0;
      uniform += isAlike ? 1 : 0;
    }
    EXPECT_GE(flat, 18U);
    EXPECT_GE(uniform, 25U);
  });
}

#undef WARPLINT_TERM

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

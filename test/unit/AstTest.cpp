#include "checks/ast/Bounds.h"
#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "test/unit/TestUnit.h"

namespace warplint {
namespace {
using namespace clang;

TEST(Ast, LeavesAreAnObjectsScalarsByOffset) {
  TestUnit::parse("struct Shape { char kind; int size[2]; double *data; };\n__global__ void k(Shape shape) {}",
                  [](const TestUnit &test) {
                    std::vector<std::pair<int64_t, std::string>> found;
                    for (const Leaf &leaf : leavesOf(test.function("k").getParamDecl(0)->getType(), test.unit.ast))
                      found.emplace_back(leaf.offset, leaf.path);
                    EXPECT_EQ(found, (decltype(found){{0, ".kind"}, {4, ".size[0]"}, {8, ".size[1]"}, {16, ".data"}}));
                  });
}

TEST(Ast, BoundsFollowLoopsAndGuards) {
  TestUnit::parse(
      R"(
    __global__ void guarded(float *x) { for (int i = 0; i < 32; ++i) if (i > 3) x[2 * i + 1] = 0; }
    __global__ void changed(float *x) { for (int i = 0; i < 32; ++i) { i += x[0]; x[i] = 0; } })",
      [](const TestUnit &test) {
        const Interval index = Bounds(test.function("guarded")).of(*test.first<ArraySubscriptExpr>("guarded").getIdx());
        EXPECT_EQ(std::pair(index.least, index.greatest), (std::pair<int64_t, int64_t>(9, 63)));
        const auto &store =
            cast<BinaryOperator>(*cast<CompoundStmt>(test.first<ForStmt>("changed").getBody())->body_back());
        EXPECT_FALSE(
            Bounds(test.function("changed")).of(*cast<ArraySubscriptExpr>(store.getLHS())->getIdx()).isWithin(0, 31));
      });
}

TEST(Ast, ReachCountsSharedMemoryAndNoticesPointersToFunctions) {
  TestUnit::parse(R"(
    __device__ float staged() { __shared__ float tile[64]; return tile[threadIdx.x]; }
    __global__ void direct(float *x) { __shared__ double own[2]; *x = staged() + own[0]; }
    __global__ void indirect(float (*f)()) { f(); })",
                  [](const TestUnit &test) {
                    EXPECT_EQ(Reach(test.function("direct")).staticSharedBytes(), 272);
                    EXPECT_FALSE(Reach(test.function("direct")).isOpen);
                    EXPECT_TRUE(Reach(test.function("indirect")).isOpen);
                  });
}

TEST(Ast, AnErrorDamagesOnlyItsOwnFunction) {
  TestUnit::parse("__global__ void broken(int *x) { *x = missing(1); }\n__global__ void whole(int *x) { *x = 1; }",
                  [](const TestUnit &test) {
                    ASSERT_EQ(test.unit.errors.all().size(), 1U);
                    EXPECT_EQ(test.unit.errors.all().front().kind, ParseErrors::Error::Kind::UnknownName);
                    EXPECT_EQ(test.unit.errors.all().front().name, "missing");
                    EXPECT_TRUE(
                        test.unit.errors.damageTo(test.function("broken")).value_or(ParseErrors::Damage{}).recovered);
                    EXPECT_FALSE(test.unit.errors.damageTo(test.function("whole")));
                  });
}

TEST(Ast, TextInsideAMacroIsPlacedAtItsUseAndNotEdited) {
  TestUnit::parse(
      "#define FIRST x[0] = 1\n__global__ void hidden(int *x) { FIRST; }\n__global__ void plain(int *x) { x[0] = 1; }",
      [](const TestUnit &test) {
        const auto edits = [&](StringRef name) {
          Editor editor(test.unit.ast);
          editor.replace(test.first<ArraySubscriptExpr>(name).getIdx()->getSourceRange(), "1");
          return editor.finish().value_or(std::vector<Edit>()).size();
        };
        EXPECT_EQ(placeOf(test.first<ArraySubscriptExpr>("hidden").getSourceRange(), test.unit.ast).line, 2U);
        EXPECT_EQ(edits("hidden"), 0U);
        EXPECT_EQ(edits("plain"), 1U);
      });
}

} // namespace
} // namespace warplint

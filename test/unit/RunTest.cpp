#include "checks/warp/run/Run.h"

#include "test/unit/TestUnit.h"

namespace warplint {
namespace {

/// The first warp of block 3 of `k(float *x)`, in blocks of 64.
Trace traceOf(const std::string &body, const std::string &helpers = "") {
  Trace trace;
  TestUnit::parse(helpers + "\n__global__ void k(float *x) { const int t = threadIdx.x; " + body + " }",
                  [&](const TestUnit &test) {
                    const clang::FunctionDecl &kernel = test.function("k");
                    Model model(test.unit.ast, defaultTarget(), test.unit.errors);
                    const Scenario scenario{.grid = {8, 1, 1},
                                            .block = {64, 1, 1},
                                            .blockIndex = {3, 0, 0},
                                            .arguments = {{0, 0, kernel.getParamDecl(0)->getType(), "x"}}};
                    trace = runWarp(model, cudaLanguage().entryOf(kernel), scenario, 0, 1, {});
                  });
  return trace;
}

std::vector<Event> storesOf(const Trace &trace) {
  std::vector<Event> stores;
  llvm::copy_if(trace.events, std::back_inserter(stores),
                [](const Event &event) { return event.kind == Event::Kind::Store; });
  return stores;
}

/// In elements, from the first lane's.
int64_t offsetOf(unsigned lane, const Trace &trace) {
  const Value address = trace.valueOf(trace.accessOf(storesOf(trace).front()).address);
  return (address.at(lane) - address.at(0)) / 4;
}

TEST(Run, AddressesAreExactThroughHelpersAndSwizzles) {
  const Trace trace = traceOf("x[place(t)] = 0;", "__device__ int place(int i) { return (i ^ 1) % 8 * 100 + i / 8; }");
  EXPECT_EQ(offsetOf(1, trace), -100);
  EXPECT_EQ(offsetOf(10, trace), 201);
}

TEST(Run, AShuffleMovesValuesBetweenLanes) {
  EXPECT_EQ(offsetOf(5, traceOf("x[__shfl_sync(~0u, t, 31 - t)] = 0;")), -5);
}

TEST(Run, ABranchOnTheIndexSplitsTheLanes) {
  const std::vector<Event> stores = storesOf(traceOf("if (t >= 16) return; if (t % 2) x[t] = 0; else x[t + 64] = 1;"));
  ASSERT_EQ(stores.size(), 2U);
  EXPECT_EQ(stores[0].lanes, 0xAAAAU);
  EXPECT_EQ(stores[1].lanes, 0x5555U);
}

TEST(Run, AFewIterationsStandForALongLoop) {
  const std::vector<Event> stores = storesOf(traceOf("for (int i = 0; i < 5000; ++i) x[i * 64 + t] = 0;"));
  EXPECT_LE(stores.size(), 8U);
  EXPECT_DOUBLE_EQ(llvm::sum_of(llvm::map_range(stores, [](const Event &store) { return store.weight; })), 5000);
}

TEST(Run, AnAddressKnowsThatItComesFromData) {
  const Trace trace = traceOf("x[int(x[t])] = 0;");
  EXPECT_TRUE(trace.accessOf(storesOf(trace).front()).address.from.isLaneData());
}

TEST(Run, WhatCannotBeRunIsAGap) {
  EXPECT_EQ(traceOf("elsewhere(x);", "__device__ void elsewhere(float *);").gap.kind, Gap::Kind::NoDefinition);
  EXPECT_TRUE(traceOf("x[t] = sqrtf(t);").gap.empty());
}

} // namespace
} // namespace warplint

#include "driver/project/GpuCode.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {

TEST(GpuCode, TellsAKernelsNameFromAVariables) {
  const auto names = [](const std::string &code) {
    return mayNameKernel("__global__ void other() {}\n" + code, "sum");
  };
  EXPECT_TRUE(names("__global__ void sum(float *);"));
  EXPECT_TRUE(names("void run() { sum <<<1, 32>>>(); }"));
  EXPECT_TRUE(names("DECLARE(float,\n        sum);"));
  EXPECT_TRUE(names("void run() { sum<float, 4><<<1, 32>>>(); }"));
  EXPECT_TRUE(names("DECLARE(sum, float);"));
  EXPECT_FALSE(names("void run(float sum) { if (sum < 1) show(sum); checksum<<<1, 32>>>(sum); }"));
}

} // namespace
} // namespace warplint

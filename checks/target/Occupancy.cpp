#include "checks/target/Occupancy.h"

#include <llvm/Support/MathExtras.h>

namespace warplint {

Occupancy occupancyOf(const Target &target, int64_t threads, int64_t sharedBytes, int64_t registers) {
  constexpr int64_t kRegisters = 65536, kRegisterUnit = 256, kPartitions = 4;
  const auto roundUp = [](int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; };
  const int64_t warps = roundUp(threads, target.warpSize) / target.warpSize;
  Occupancy occupancy{target.residentWarps / warps, 0, "warps"};
  const auto limit = [&](int64_t blocks, llvm::StringRef limiter) {
    if (blocks < occupancy.blocks)
      occupancy = {blocks, 0, limiter};
  };
  limit(target.residentBlocks, "blocks");
  // From Ampere on, the driver keeps 1 KiB of each block's shared memory for itself.
  const int64_t allotted =
      target.capability >= 80 && target.isNvidia() ? roundUp(sharedBytes + 1024, 128) : roundUp(sharedBytes, 256);
  if (allotted > 0)
    limit(int64_t{target.sharedKiB} * 1024 / allotted, "shared memory");
  if (registers > 0)
    limit(kRegisters / kPartitions / roundUp(registers * target.warpSize, kRegisterUnit) * kPartitions / warps,
          "registers");
  occupancy.warps = occupancy.blocks * warps;
  return occupancy;
}

} // namespace warplint

#include "checks/measure/Placement.h"

namespace warplint {

Placement::Placement(const Profile &profile) {
  const LaunchShape &shape = profile.shape;
  const Target &target = profile.target;
  const auto threads = static_cast<int64_t>(
      std::clamp<double>(static_cast<double>(shape.threads) * profile.blockFactor, 1, kMaxBlockThreads));
  // A kernel that was built for its block has the registers that let one run.
  const int64_t affordable = (1 << 16) / static_cast<int64_t>(llvm::alignTo(threads, 4 * target.warpSize)) / 8 * 8;
  registers = std::min(shape.registers != 0 ? shape.registers : estimateRegisters(profile.traces.front()), affordable);
  occupancy = occupancyOf(target, threads, shape.sharedBytes, registers);
  const auto given = static_cast<double>(shape.grid[0] * shape.grid[1] * shape.grid[2]);
  const double full = target.gpu.processors * static_cast<double>(target.residentWarps * target.warpSize) /
                      static_cast<double>(shape.threads);
  blocks = shape.isOpen ? std::max(given, kOpenWaves * full) : given;
  growth = blocks / given;
  launched = blocks * profile.threadFactor / profile.blockFactor;
  waves = launched / target.gpu.processors / static_cast<double>(std::max<int64_t>(occupancy.blocks, 1));
}

} // namespace warplint

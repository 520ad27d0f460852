#include "checks/target/Target.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <bit>

namespace warplint {
namespace {

constexpr unsigned kTuring = kHalf | kInt8 | kInt4, kAmpere = kTuring | kBFloat | kTf32;
constexpr unsigned kHopper = kHalf | kBFloat | kTf32 | kInt8 | kFp8;

constexpr unsigned kCdna = kHalf | kBFloat | kInt8 | kFp32 | kFp64;
constexpr std::array<uint32_t, 4> kLdsGroups{0x00F0000F, 0x000F00F0, 0xF0000F00, 0x0F00F000};

constexpr unsigned kXe = kHalf | kBFloat | kInt8;

std::vector<Target> architectures() {
  return {
      // clang-format off
    {.name = "sm_70", .capability = 70, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 96,
     .matrixTypes = kHalf, .typicalGpu = "V100", .floatLanes = 64},
    {.name = "sm_72", .capability = 72, .fp64Slowdown = 32, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 96,
     .matrixTypes = kHalf | kInt8, .typicalGpu = "AGX Xavier", .floatLanes = 64},
    {.name = "sm_75", .capability = 75, .fp64Slowdown = 32, .residentWarps = 32, .residentBlocks = 16, .sharedKiB = 64,
     .matrixTypes = kTuring, .typicalGpu = "T4", .floatLanes = 64, .memoryLanes = 16},
    {.name = "sm_80", .capability = 80, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 164,
     .matrixTypes = kAmpere | kFp64, .typicalGpu = "A100-80GB", .floatLanes = 64},
    {.name = "sm_86", .capability = 86, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 16, .sharedKiB = 100,
     .matrixTypes = kAmpere, .typicalGpu = "A10", .memoryLanes = 16},
    {.name = "sm_87", .capability = 87, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 16, .sharedKiB = 164,
     .matrixTypes = kAmpere, .typicalGpu = "AGX Orin", .memoryLanes = 16},
    {.name = "sm_89", .capability = 89, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 100,
     .matrixTypes = kAmpere | kFp8, .typicalGpu = "L40S", .memoryLanes = 16},
    {.name = "sm_90", .capability = 90, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 228,
     .matrixTypes = kHopper | kFp64, .typicalGpu = "H100"},
    {.name = "sm_100", .capability = 100, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 228,
     .matrixTypes = kHopper | kFp64, .typicalGpu = "B200"},
    {.name = "sm_103", .capability = 103, .fp64Slowdown = 64, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 228,
     .matrixTypes = kHopper, .typicalGpu = "B300"},
    {.name = "sm_110", .capability = 110, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 228,
     .matrixTypes = kHopper, .typicalGpu = "Jetson Thor"},
    {.name = "sm_120", .capability = 120, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 100,
     .matrixTypes = kHopper, .typicalGpu = "RTX 5090", .memoryLanes = 16},
    {.name = "sm_121", .capability = 121, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 100,
     .matrixTypes = kHopper, .typicalGpu = "GB10", .memoryLanes = 16},
    {.name = "gfx90a", .capability = 80, .fp64Slowdown = 1, .residentWarps = 32, .residentBlocks = 32, .sharedKiB = 64,
     .matrixTypes = kCdna, .typicalGpu = "MI210", .floatLanes = 64,
     .ownL1KiB = 16, .warpSize = 64, .lineBytes = 64, .wideReadGroups = kLdsGroups, .matrixSides = 16 | 32},
    {.name = "gfx942", .capability = 80, .fp64Slowdown = 2, .residentWarps = 32, .residentBlocks = 32, .sharedKiB = 64,
     .matrixTypes = kCdna | kTf32 | kFp8, .typicalGpu = "MI300X",
     .ownL1KiB = 32, .warpSize = 64, .wideReadGroups = kLdsGroups, .matrixSides = 16 | 32},
    {.name = "gfx1100", .capability = 80, .fp64Slowdown = 32, .residentWarps = 32, .residentBlocks = 32, .sharedKiB = 64,
     .matrixTypes = kHalf | kBFloat | kInt8 | kInt4, .typicalGpu = "RX 7900 XTX",
     .ownL1KiB = 32, .wideReadGroups = kLdsGroups, .matrixSides = 16},
    {.name = "intel_gpu_pvc", .capability = 80, .fp64Slowdown = 1, .residentWarps = 64, .residentBlocks = 64, .sharedKiB = 128,
     .matrixTypes = kXe | kTf32, .typicalGpu = "Data Center GPU Max 1550",
     .warpSize = 16, .lineBytes = 64, .banks = 16, .matrixColumns = 16},
    {.name = "intel_gpu_dg2_g10", .capability = 80, .fp64Slowdown = 64, .residentWarps = 128, .residentBlocks = 64, .sharedKiB = 128,
     .matrixTypes = kXe, .typicalGpu = "Arc A770",
     .warpSize = 16, .lineBytes = 64, .banks = 16, .matrixColumns = 8},
      // clang-format on
  };
}

} // namespace

llvm::StringRef nameOf(MatrixType type) {
  return std::array{"FP16", "BF16", "TF32", "FP64", "INT8", "FP8", "INT4", "FP32"}[std::countr_zero<unsigned>(type)];
}

Target Target::on(Gpu device) const {
  Target target = *this;
  if (const Gpu &typical = *gpuNamed(typicalGpu); device.matrixTeraflops == 0)
    device.matrixTeraflops =
        typical.matrixTeraflops * device.processors * device.megahertz / typical.processors / typical.megahertz;
  target.gpu = std::move(device);
  target.rates = ratesOf(target);
  return target;
}

Target Target::underProfiler() const {
  Gpu slower = gpu;
  if (gpu.baseMegahertz > 0) {
    slower.matrixTeraflops *= gpu.baseMegahertz / gpu.megahertz;
    slower.megahertz = gpu.baseMegahertz;
  }
  return on(std::move(slower));
}

llvm::ArrayRef<Target> allTargets() {
  static const auto all = llvm::map_to_vector<0>(
      architectures(), [](const Target &target) { return target.on(*gpuNamed(target.typicalGpu)); });
  return all;
}

const Target &defaultTarget() { return targetNamed("sm_90"); }

const Target &targetNamed(llvm::StringRef name) {
  const auto *found = llvm::find_if(allTargets(), [&](const Target &target) { return target.name == name; });
  assert(found != allTargets().end() && "not a target's own name");
  return *found;
}

} // namespace warplint

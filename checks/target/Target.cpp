#include "checks/target/Target.h"

#include <llvm/ADT/STLExtras.h>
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

constexpr auto kTargets = std::to_array<Target>({
    // clang-format off
    {.name = "sm_70", .capability = 70, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 96,
     .matrixTypes = kHalf,
     .gpu = {.name = "V100", .processors = 80, .laneTeraflops = 15.7, .matrixTeraflops = 125,
             .gigabytesPerSecond = 900, .floatLanes = 64, .cacheMiB = 6}},
    {.name = "sm_72", .capability = 72, .fp64Slowdown = 32, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 96,
     .matrixTypes = kHalf | kInt8,
     .gpu = {.name = "AGX Xavier", .processors = 8, .laneTeraflops = 1.4, .matrixTeraflops = 11,
             .gigabytesPerSecond = 137, .floatLanes = 64, .cacheMiB = 0.5}},
    {.name = "sm_75", .capability = 75, .fp64Slowdown = 32, .residentWarps = 32, .residentBlocks = 16, .sharedKiB = 64,
     .matrixTypes = kTuring,
     .gpu = {.name = "T4", .processors = 40, .laneTeraflops = 8.1, .matrixTeraflops = 65,
             .gigabytesPerSecond = 320, .floatLanes = 64, .cacheMiB = 4}},
    {.name = "sm_80", .capability = 80, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 164,
     .matrixTypes = kAmpere | kFp64,
     .gpu = {.name = "A100", .processors = 108, .laneTeraflops = 19.5, .matrixTeraflops = 312,
             .gigabytesPerSecond = 2039, .floatLanes = 64, .cacheMiB = 40}},
    {.name = "sm_86", .capability = 86, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 16, .sharedKiB = 100,
     .matrixTypes = kAmpere,
     .gpu = {.name = "A10", .processors = 72, .laneTeraflops = 31, .matrixTeraflops = 125,
             .gigabytesPerSecond = 600, .floatLanes = 128, .cacheMiB = 6}},
    {.name = "sm_87", .capability = 87, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 16, .sharedKiB = 164,
     .matrixTypes = kAmpere,
     .gpu = {.name = "AGX Orin", .processors = 16, .laneTeraflops = 5.3, .matrixTeraflops = 43,
             .gigabytesPerSecond = 205, .floatLanes = 128, .cacheMiB = 4}},
    {.name = "sm_89", .capability = 89, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 100,
     .matrixTypes = kAmpere | kFp8,
     .gpu = {.name = "L40S", .processors = 142, .laneTeraflops = 92, .matrixTeraflops = 362,
             .gigabytesPerSecond = 864, .floatLanes = 128, .cacheMiB = 96}},
    {.name = "sm_90", .capability = 90, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 228,
     .matrixTypes = kHopper | kFp64,
     .gpu = {.name = "H100", .processors = 132, .laneTeraflops = 67, .matrixTeraflops = 989,
             .gigabytesPerSecond = 3350, .floatLanes = 128, .cacheMiB = 50}},
    {.name = "sm_100", .capability = 100, .fp64Slowdown = 2, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 228,
     .matrixTypes = kHopper | kFp64,
     .gpu = {.name = "B200", .processors = 148, .laneTeraflops = 75, .matrixTeraflops = 2250,
             .gigabytesPerSecond = 8000, .floatLanes = 128, .cacheMiB = 126}},
    {.name = "sm_103", .capability = 103, .fp64Slowdown = 64, .residentWarps = 64, .residentBlocks = 32, .sharedKiB = 228,
     .matrixTypes = kHopper,
     .gpu = {.name = "B300", .processors = 148, .laneTeraflops = 75, .matrixTeraflops = 2250,
             .gigabytesPerSecond = 8000, .floatLanes = 128, .cacheMiB = 126}},
    {.name = "sm_110", .capability = 110, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 228,
     .matrixTypes = kHopper,
     .gpu = {.name = "Jetson Thor", .processors = 20, .laneTeraflops = 8, .matrixTeraflops = 258,
             .gigabytesPerSecond = 273, .floatLanes = 128, .cacheMiB = 32}},
    {.name = "sm_120", .capability = 120, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 100,
     .matrixTypes = kHopper,
     .gpu = {.name = "RTX 5090", .processors = 170, .laneTeraflops = 105, .matrixTeraflops = 419,
             .gigabytesPerSecond = 1792, .floatLanes = 128, .cacheMiB = 96}},
    {.name = "sm_121", .capability = 121, .fp64Slowdown = 64, .residentWarps = 48, .residentBlocks = 24, .sharedKiB = 100,
     .matrixTypes = kHopper,
     .gpu = {.name = "GB10", .processors = 48, .laneTeraflops = 31, .matrixTeraflops = 125,
             .gigabytesPerSecond = 273, .floatLanes = 128, .cacheMiB = 24}},
    {.name = "gfx90a", .capability = 80, .fp64Slowdown = 1, .residentWarps = 32, .residentBlocks = 32, .sharedKiB = 64,
     .matrixTypes = kCdna,
     .gpu = {.name = "MI210", .processors = 104, .laneTeraflops = 23, .matrixTeraflops = 181,
             .gigabytesPerSecond = 1638, .floatLanes = 64, .cacheMiB = 8},
     .ownL1KiB = 16, .warpSize = 64, .lineBytes = 64, .wideReadGroups = kLdsGroups, .matrixSides = 16 | 32},
    {.name = "gfx942", .capability = 80, .fp64Slowdown = 2, .residentWarps = 32, .residentBlocks = 32, .sharedKiB = 64,
     .matrixTypes = kCdna | kTf32 | kFp8,
     .gpu = {.name = "MI300X", .processors = 304, .laneTeraflops = 163, .matrixTeraflops = 1307,
             .gigabytesPerSecond = 5300, .floatLanes = 128, .cacheMiB = 256},
     .ownL1KiB = 32, .warpSize = 64, .wideReadGroups = kLdsGroups, .matrixSides = 16 | 32},
    {.name = "gfx1100", .capability = 80, .fp64Slowdown = 32, .residentWarps = 32, .residentBlocks = 32, .sharedKiB = 64,
     .matrixTypes = kHalf | kBFloat | kInt8 | kInt4,
     .gpu = {.name = "RX 7900 XTX", .processors = 96, .laneTeraflops = 61, .matrixTeraflops = 123,
             .gigabytesPerSecond = 960, .floatLanes = 128, .cacheMiB = 96},
     .ownL1KiB = 32, .wideReadGroups = kLdsGroups, .matrixSides = 16},
    {.name = "intel_gpu_pvc", .capability = 80, .fp64Slowdown = 1, .residentWarps = 64, .residentBlocks = 64, .sharedKiB = 128,
     .matrixTypes = kXe | kTf32,
     .gpu = {.name = "Data Center GPU Max 1550", .processors = 128, .laneTeraflops = 52, .matrixTeraflops = 839,
             .gigabytesPerSecond = 3277, .floatLanes = 128, .cacheMiB = 408},
     .warpSize = 16, .lineBytes = 64, .banks = 16, .matrixColumns = 16},
    {.name = "intel_gpu_dg2_g10", .capability = 80, .fp64Slowdown = 64, .residentWarps = 128, .residentBlocks = 64, .sharedKiB = 128,
     .matrixTypes = kXe,
     .gpu = {.name = "Arc A770", .processors = 32, .laneTeraflops = 17, .matrixTeraflops = 138,
             .gigabytesPerSecond = 560, .floatLanes = 128, .cacheMiB = 16},
     .warpSize = 16, .lineBytes = 64, .banks = 16, .matrixColumns = 8},
    // clang-format on
});

} // namespace

llvm::StringRef nameOf(MatrixType type) {
  return std::array{"FP16", "BF16", "TF32", "FP64", "INT8", "FP8", "INT4", "FP32"}[std::countr_zero<unsigned>(type)];
}

llvm::ArrayRef<Target> allTargets() { return kTargets; }

const Target &defaultTarget() { return targetNamed("sm_90"); }

const Target &targetNamed(llvm::StringRef name) {
  const auto *found = llvm::find_if(kTargets, [&](const Target &target) { return target.name == name; });
  assert(found != kTargets.end() && "not a target's own name");
  return *found;
}

} // namespace warplint

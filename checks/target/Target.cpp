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
    {"sm_70", 70, 2, 64, 32, 96, kHalf, {"V100", 80, 15.7, 125, 900, 64, 6}},
    {"sm_72", 72, 32, 64, 32, 96, kHalf | kInt8, {"AGX Xavier", 8, 1.4, 11, 137, 64, 0.5}},
    {"sm_75", 75, 32, 32, 16, 64, kTuring, {"T4", 40, 8.1, 65, 320, 64, 4}},
    {"sm_80", 80, 2, 64, 32, 164, kAmpere | kFp64, {"A100", 108, 19.5, 312, 2039, 64, 40}},
    {"sm_86", 86, 64, 48, 16, 100, kAmpere, {"A10", 72, 31, 125, 600, 128, 6}},
    {"sm_87", 87, 64, 48, 16, 164, kAmpere, {"AGX Orin", 16, 5.3, 43, 205, 128, 4}},
    {"sm_89", 89, 64, 48, 24, 100, kAmpere | kFp8, {"L40S", 142, 92, 362, 864, 128, 96}},
    {"sm_90", 90, 2, 64, 32, 228, kHopper | kFp64, {"H100", 132, 67, 989, 3350, 128, 50}},
    {"sm_100", 100, 2, 64, 32, 228, kHopper | kFp64, {"B200", 148, 75, 2250, 8000, 128, 126}},
    {"sm_103", 103, 64, 64, 32, 228, kHopper, {"B300", 148, 75, 2250, 8000, 128, 126}},
    {"sm_110", 110, 64, 48, 24, 228, kHopper, {"Jetson Thor", 20, 8, 258, 273, 128, 32}},
    {"sm_120", 120, 64, 48, 24, 100, kHopper, {"RTX 5090", 170, 105, 419, 1792, 128, 96}},
    {"sm_121", 121, 64, 48, 24, 100, kHopper, {"GB10", 48, 31, 125, 273, 128, 24}},
    {"gfx90a", 80, 1, 32, 32, 64, kCdna, {"MI210", 104, 23, 181, 1638, 64, 8}, 64, 32, 64, 32, 4, kLdsGroups, 16 | 32},
    {"gfx942",
     80,
     1,
     32,
     32,
     64,
     kCdna | kTf32 | kFp8,
     {"MI300X", 304, 163, 1307, 5300, 128, 256},
     64,
     32,
     128,
     32,
     4,
     kLdsGroups,
     16 | 32},
    {"gfx1100",
     80,
     32,
     32,
     32,
     64,
     kHalf | kBFloat | kInt8 | kInt4,
     {"RX 7900 XTX", 96, 61, 123, 960, 128, 96},
     32,
     32,
     128,
     32,
     4,
     kLdsGroups,
     16},
    {"intel_gpu_pvc",
     80,
     1,
     64,
     64,
     128,
     kXe | kTf32,
     {"Data Center GPU Max 1550", 128, 52, 839, 3277, 128, 408},
     16,
     32,
     64,
     16,
     4,
     {},
     0,
     16},
    {"intel_gpu_dg2_g10",
     80,
     64,
     128,
     64,
     128,
     kXe,
     {"Arc A770", 32, 17, 138, 560, 128, 16},
     16,
     32,
     64,
     16,
     4,
     {},
     0,
     8},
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

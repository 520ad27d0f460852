// What a GPU is, as data.
#pragma once

#include "checks/target/Gpu.h"
#include "checks/target/Rates.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <array>
#include <cstdint>

namespace warplint {

/// One bit a lane.
using LaneMask = uint64_t;
constexpr unsigned kMaxLanes = 64;
constexpr unsigned kMaxBlockThreads = 1024;
/// What a block can have without asking for more, on every GPU.
constexpr int64_t kPlainSharedBytes = 48 << 10;
constexpr std::array<int64_t, 3> kMaxGrid{INT32_MAX, UINT16_MAX, UINT16_MAX};

/// Along x, y and z.
using Dim3 = std::array<int64_t, 3>;

/// Which memory an address is in.
enum class Space : uint8_t { Global, Shared, Constant };

constexpr LaneMask firstLanes(unsigned count) { return count >= kMaxLanes ? ~LaneMask{0} : (LaneMask{1} << count) - 1; }
constexpr bool hasLane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }

/// What a matrix unit multiplies, one bit each.
enum MatrixType : uint8_t {
  kHalf = 1,
  kBFloat = 2,
  kTf32 = 4,
  kFp64 = 8,
  kInt8 = 16,
  kFp8 = 32,
  kInt4 = 64,
  kFp32 = 128
};

/// With fewer than this share of the threads that it holds, a GPU cannot hide latency.
constexpr double kUnderfilled = 0.25;

struct Target {
  /// This architecture, on that device.
  Target on(Gpu device) const;
  /// As the profiler runs it: at its base clock, unless its real one is known.
  Target underProfiler() const;
  /// FP32 on the lanes.
  double laneTeraflops() const { return 2e-6 * gpu.processors * floatLanes * gpu.megahertz; }
  double threadCapacity() const { return static_cast<double>(gpu.processors) * residentWarps * warpSize; }

  llvm::StringLiteral name;
  /// Compute capability times ten. For an AMD target, what CUDA source is told.
  unsigned capability;
  /// FP32 operations in the time of one FP64 operation.
  unsigned fp64Slowdown;
  /// What one multiprocessor holds at once.
  unsigned residentWarps, residentBlocks, sharedKiB;
  unsigned matrixTypes;
  /// The device that stands for it where none is named.
  llvm::StringLiteral typicalGpu;
  /// The lanes of one multiprocessor for FP32, and for the addresses of loads and stores.
  unsigned floatLanes = 128, memoryLanes = 32;
  /// A first cache of its own; 0 where it is what shared memory leaves.
  unsigned ownL1KiB = 0;
  unsigned warpSize = 32;
  unsigned sectorBytes = 32;
  unsigned lineBytes = 128;
  unsigned banks = 32;
  unsigned bankBytes = 4;

  /// The lanes that a 16-byte read of shared memory serves together, where they are not neighbours; in every 32.
  std::array<uint32_t, 4> wideReadGroups{};
  /// The sides of the square tiles that the matrix unit takes, one bit each; 0 where WMMA's shapes are native.
  unsigned matrixSides = 0;
  /// The columns of the tile that Intel's XMX takes, with up to eight rows; 0 on other GPUs.
  unsigned matrixColumns = 0;
  /// The `a` of `sm_90a` or the `f` of `sm_100f`, which unlock instructions; 0 for a plain target.
  char variant = 0;
  Gpu gpu;
  Rates rates;

  bool isNvidia() const { return name.starts_with("sm_"); }
  bool isAmd() const { return name.starts_with("gfx"); }
  bool isIntel() const { return name.starts_with("intel"); }
  bool multiplies(MatrixType type) const { return (matrixTypes & type) != 0; }
};

llvm::StringRef nameOf(MatrixType type);

llvm::ArrayRef<Target> allTargets();
const Target &defaultTarget();

/// `name` must be a target's own; see `Architecture` for what users write.
const Target &targetNamed(llvm::StringRef name);

} // namespace warplint

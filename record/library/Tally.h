// What the recorder counts of one kind of launch. An array of these is mapped from a file, so it outlives a crash.
#pragma once

#include <cstdint>

namespace warplint::recorder {

/// Names the folder that each process writes to: `NAME` holds its tallies, and `NAME.jsonl` a launch for each.
inline constexpr const char *kFolderVariable = "WARPLINT_RECORDING";
/// Names the folder for captures, if they are wanted.
inline constexpr const char *kCapturesVariable = "WARPLINT_CAPTURES";
/// If set, a kernel gets no more captures once they have read this many bytes.
inline constexpr const char *kCaptureShareVariable = "WARPLINT_CAPTURE_SHARE";

constexpr int kCaptureVersion = 1;
/// For one launch, and for one process.
constexpr uint64_t kMostCaptureBytes = uint64_t{4} << 30, kMostCapturesBytes = uint64_t{16} << 30;

constexpr uint64_t kMostTallies = 1 << 16;
/// For one kernel and one shape.
constexpr uint64_t kMostOfAShape = 8;

struct Tally {
  uint64_t count;
  /// The launches whose times have come in, and those times' sum.
  uint64_t timed, nanoseconds;
  /// How long the GPU had nothing to do just ahead of them, and how many that is summed over.
  uint64_t idleNanoseconds, idleCount;
  uint64_t registers;
  /// Of each thread's stack, with the registers that were spilled to it.
  uint64_t localBytes;
};

} // namespace warplint::recorder

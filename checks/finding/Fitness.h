// How well a kernel or a library call suits the GPU: one row of `warplint report`.
#pragma once

#include "checks/finding/Place.h"

#include <llvm/Support/JSON.h>

#include <map>
#include <optional>

namespace warplint {

namespace bucket {
constexpr llvm::StringLiteral kMatrix = "matrix path", kEligible = "eligible", kSimt = "SIMT",
                              kLatency = "latency-bound";
} // namespace bucket

/// A line's part of a kernel's time.
struct LineShare {
  Place place;
  double share = 0;
};

struct Fitness {
  std::string name;
  Place place;
  std::string target, bucket;
  /// Counted in the model, as fractions.
  std::optional<double> laneUse, sectorEfficiency;
  /// Estimated: operations for each byte of DRAM traffic, and the unit that limits the time.
  std::optional<double> intensity;
  std::string roof;
  /// The fraction of a multiprocessor's warps that can be resident.
  std::optional<double> occupancy;
  std::string limiter;
  bool isLibraryCall = false;
  /// Of one launch from cold caches; unset where the grid's size is not known.
  std::optional<double> microseconds;
  /// Set where data that was not seen ends a loop: with one trip, and with as many as an assumed size.
  std::optional<double> leastMicroseconds, mostMicroseconds;
  /// The microseconds that the launch needs of each unit, and its warps' instructions.
  std::map<std::string, double> units;
  std::optional<double> instructions;
  /// What the model's stages count, to be held to a profiler's counters.
  std::optional<double> wavefronts, l2Sectors, dramBytes;
  std::optional<int64_t> registers;
  /// The most costly first.
  std::vector<LineShare> lines;
  /// From a recording: the mangled name, how often it was launched, and the mean time if that was measured.
  std::string symbol;
  int64_t launches = 0;
  std::optional<double> recordedMicroseconds;
  /// Of each thread's stack, with the registers that were spilled to it.
  int64_t localBytes = 0;
};

llvm::json::Value toJSON(const LineShare &line);
bool fromJSON(const llvm::json::Value &json, LineShare &line, llvm::json::Path path);
llvm::json::Value toJSON(const Fitness &row);
bool fromJSON(const llvm::json::Value &json, Fitness &row, llvm::json::Path path);

} // namespace warplint

// The time that some work takes on each unit that can limit a kernel.
//
// Guarantees: demands add up unit by unit.
// Assumes: the units work side by side.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>

namespace warplint {

enum class Unit : uint8_t {
  // In cycles of one multiprocessor.
  Issue,
  /// Only where a multiprocessor has fewer lanes for it than it can start.
  Float,
  Integer,
  Double,
  Special,
  Matrix,
  /// Shared memory's wavefronts and L1's line look-ups share one pipeline.
  L1,
  /// A multiprocessor's own way to L2.
  Port,
  BlockStart,
  // In cycles of the whole GPU.
  L2,
  Dram,
  Atomics,
  /// In cycles of one warp.
  Latency,
};
constexpr size_t kUnits = static_cast<size_t>(Unit::Latency) + 1;

inline llvm::StringRef nameOf(Unit unit) {
  return std::array{"lanes",        "FP32 pipe",     "integer pipe", "FP64 pipe",    "special functions",
                    "matrix units", "L1 and shared", "L2",           "block starts", "L2",
                    "DRAM",         "atomics",       "latency"}[static_cast<size_t>(unit)];
}

struct Demand {
  double &operator[](Unit unit) { return cycles[static_cast<size_t>(unit)]; }
  double operator[](Unit unit) const { return cycles[static_cast<size_t>(unit)]; }
  void add(const Demand &other, double times = 1) {
    for (size_t unit = 0; unit < kUnits; ++unit)
      cycles[unit] += times * other.cycles[unit];
  }

  std::array<double, kUnits> cycles{};
};

} // namespace warplint

// Turns counts into time. The rates are an H100's, in cycles of one SM; only ratios of times are used.
//
// Guarantees: more demand on a unit never gives less time.
// Assumes: enough warps are resident to hide latency.
#pragma once

namespace warplint {

/// The time that some work takes on each unit that can limit a kernel.
struct Demand {
  double issue = 0;
  /// Shared-memory wavefronts and L1 line look-ups, which share one pipeline.
  double l1 = 0;
  double l2 = 0;
  double dram = 0;

  Demand &operator+=(const Demand &other);
  Demand &operator-=(const Demand &other);

  /// The units overlap, so the busiest one all but decides.
  double cycles() const;
};

constexpr double kCyclesPerInstruction = 0.25;
constexpr double kCyclesPerL2Sector = 1.1;
constexpr double kCyclesPerDramSector = 2.5;

/// How many times longer a store takes at `ratio` times its ideal sectors, even if its gaps are written later.
double scatteredStoreSlowdown(double ratio);

} // namespace warplint

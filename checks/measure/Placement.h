// The second stage of the time model: how a launch's blocks lie on the multiprocessors.
//
// Guarantees: its occupancy can be held to the profiler's theoretical one.
// Assumes: a grid whose size comes at run time keeps the GPU busy.
#pragma once

#include "checks/measure/Profile.h"
#include "checks/target/Occupancy.h"

namespace warplint {

/// An open grid is taken to fill the GPU this many times.
constexpr double kOpenWaves = 4;

struct Placement {
  explicit Placement(const Profile &profile);

  int64_t registers;
  Occupancy occupancy;
  /// The traces' blocks in the grid, and how many times the scenario's that is.
  double blocks, growth;
  /// The blocks that are launched, and their waves.
  double launched, waves;
};

} // namespace warplint

// Runs one warp of a kernel, all lanes at once, and gives its trace.
//
// Guarantees: it ends, and never fails. What is not understood becomes a value marked so, and code that cannot be run
// is noted as the trace's gap. The same inputs give the same trace.
// Assumes: the warp can be run without its block's other warps, so what it reads from memory is only data.
#pragma once

#include "checks/launch/Language.h"
#include "checks/warp/run/CapturedMemory.h"
#include "checks/warp/run/Model.h"
#include "checks/warp/run/Scenario.h"

#include <functional>

namespace warplint {

struct RunOptions {
  /// What memory holds; for a pointer, how far it is into the memory that all loaded pointers share. Unset: hashes.
  std::function<int64_t(SiteId site, RegionId region, int64_t address, ScalarType type, bool isPointer)> contents;
  /// Is told of the sampled arguments in what is divided by the grid's size. True ends the run.
  std::function<bool(uint64_t arguments)> onShareOfGrid;
  /// Adds the events that only a person, or the planning of inputs, needs.
  bool isDetailed = false;
  bool countsExecutions = false;
  /// For a count of the work: a tile's short loops run in full, since their last trips may lie outside the data, and
  /// long ones as briefly as they can.
  bool favoursShortLoops = false;
  /// Set to run on a program's own data.
  CapturedMemory *captured = nullptr;
};

/// The warp stands for `weight` warps of its block.
Trace runWarp(Model &model, const KernelEntry &entry, const Scenario &scenario, unsigned index, double weight,
              const RunOptions &options);

} // namespace warplint

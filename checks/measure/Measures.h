// What the warps of one block did, summed by site. Counts are weighted to stand for the whole block.
//
// Guarantees: it is a function of the traces and the target alone.
// Assumes: the traces are of one block, under one scenario.
#pragma once

#include "checks/measure/Demand.h"
#include "checks/trace/Trace.h"

#include <llvm/ADT/SetVector.h>

#include <map>

namespace warplint {

/// What a site's requests move.
struct Flow {
  /// Turns of the pipeline that serves shared memory and L1.
  double wavefronts = 0;
  /// Between L1 and L2, if L1 keeps all that the block has read.
  double sectors = 0, lines = 0;
  /// The distinct sectors; and those that a warp comes back to, which go to L2 again if L1 cannot keep them.
  double distinct = 0, revisited = 0;
  /// The sectors that the warp asks for between one visit and the next.
  double reuseDistance = 0;
  /// How many times its bytes each distinct sector costs in DRAM.
  double dramFactor = 1;
  /// The share of the requests that wait for L2.
  double missShare = 0;
  /// Of atomics: how many turns the busiest word of each request takes.
  double turns = 0;
};

struct AccessObservation {
  RegionId region = kNoRegion;
  Space space = Space::Global;
  /// Of all its addresses together.
  Provenance from;
  bool isFragment = false;

  double requests = 0;
  /// The requests whose addresses and lanes are understood. The next three sum over those alone.
  double understood = 0;
  /// Sectors or wavefronts.
  double actual = 0, ideal = 0;
  /// The ideal if the idle lanes between active ones took part. A gap that a branch leaves is not the index's fault.
  double idealWithGaps = 0;
  /// The mean number of requests in a row in which each lane moves on to a neighbouring address.
  double runLength = 1;

  /// The share of the requests that is left once unrolled code loads each address only once.
  double unmergedShare = 1;
  /// The bytes that the whole grid reaches, where the program's own data has shown that.
  std::optional<double> footprint;
  /// As written, and with ideal addresses.
  Flow flow, idealFlow;
  Event::Kind kind = Event::Kind::Load;
  bool isFloat = false;

  /// The most wasteful request.
  struct Example {
    unsigned actual = 0, ideal = 1, width = 0;
    /// Bytes between neighbouring lanes, where most agree; otherwise 0.
    int64_t stride = 0;
    /// The most bytes that divide every distance between lanes.
    uint64_t grain = 0;
    unsigned bank = 0;
    LaneMask conflictingLanes = 0;
    /// Each lane's bank, or its sector counted from the first; -1 for an idle lane.
    std::vector<int> lanes;
  } worst;

  double ratio() const { return ideal > 0 ? actual / ideal : 1; }
};

/// A branch or a loop condition.
struct BranchObservation {
  Provenance from;
  double executions = 0, splits = 0;
  /// Instructions that the warp issued while this site kept lanes idle, times the share of lanes idle.
  double idle = 0;
  /// Instructions issued in the longest and the second longest arm, when the warp split.
  double longestArm = 0, secondArm = 0;
  /// Of those: what both arms do alike at their starts and their ends; and all that the arms compute in floats or move.
  double commonWork = 0, dataWork = 0;
  /// Lanes that did the work, when the warp split.
  double workingLanes = 0;
  unsigned mostWays = 0, mostWorkingLanes = 0;
  /// The most separate stretches of working lanes.
  unsigned mostStretches = 0;
  /// One bit for each warp that split.
  uint64_t splitWarps = 0;
  /// Whether one warp split in different ways at different times.
  bool splitChanges = false;
  bool splitByData = false;
  bool leavesLoop = false, leavesFunction = false;
  /// Whether an arm ends the kernel for the threads that take it.
  bool hasLeavingArm = false;
  /// The loop around a branch.
  std::optional<SiteId> loop;

  /// Loops: the most trips that a lane makes, and the most by which one warp's lanes differ.
  int64_t mostTrips = 0, tripSpread = 0;

  /// The least and the greatest first outcome among the threads, as an arm's index or a number of trips.
  int64_t leastOutcome = INT64_MAX, greatestOutcome = INT64_MIN;
  /// One bit for each arm that holds a barrier.
  uint64_t barrierArms = 0;
  /// One bit for each arm that a lane took.
  uint64_t takenArms = 0;
  /// At the first split: each lane's arm or number of trips; -1 for an idle lane.
  std::vector<int> lanes;
};

/// A barrier or a shuffle.
struct SyncObservation {
  /// The branch that kept some lanes of a warp away, and how many arrived.
  std::optional<SiteId> splitBy;
  unsigned arrived = 0, expected = 0;
  /// The branches and loops around it whose outcome follows the thread index.
  llvm::SmallSetVector<SiteId, 2> guards;
};

struct Measures {
  std::map<SiteId, AccessObservation> accesses;
  std::map<SiteId, BranchObservation> branches;
  std::map<SiteId, SyncObservation> syncs;

  /// What each site asks of the pipes, its accesses aside.
  std::map<SiteId, Demand> work;
  double instructions = 0;
  /// Of the first warp's instructions, the share that the caches cannot keep.
  double fetchedShare = 0;
  /// Instructions times their active lanes; floating-point operations on the lanes, and on the matrix units.
  double laneInstructions = 0, laneFlops = 0, matrixFlops = 0;
};

Measures measureBlock(llvm::ArrayRef<Trace> traces, const Target &target);

/// Whether each lane goes to an unrelated, loaded address, rather than along a row of its own.
bool isGather(const AccessObservation &access);

} // namespace warplint

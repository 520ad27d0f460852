// What the warps of one block did under one scenario. Counts are weighted to stand for the whole block.
#pragma once

#include "checks/target/Cost.h"
#include "checks/warp/Scenario.h"
#include "checks/warp/Sites.h"

#include <llvm/ADT/SetVector.h>

#include <set>

namespace warplint {

struct AccessObservation {
  RegionId region = kNoRegion;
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
  /// Requests whose address came from an earlier load of this site.
  double chained = 0;

  /// Time as written, and with ideal addresses.
  Demand demand, idealDemand;

  /// The most wasteful request.
  struct Example {
    unsigned actual = 0, ideal = 1, width = 0;
    /// Bytes between neighbouring lanes, where most agree; otherwise 0.
    int64_t stride = 0;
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

/// A WMMA call or another instruction of the matrix path, at its least aligned.
struct FragmentObservation {
  std::string instruction;
  int64_t alignment = 0;
  /// What it needs that the target does not have.
  std::string lacked;
  int64_t elementBytes = 0;
  /// Set where it is known and illegal.
  std::optional<int64_t> badPitch, badOffset;
  /// Whether the bad offset was made with an assumed value.
  bool isOffsetAssumed = false;
};

/// A multiplication of two loaded values, in a loop.
struct ProductObservation {
  SiteId loop = 0;
  /// For all lanes.
  double multiplications = 0;
  unsigned operandBytes = 0;
  bool isInteger = false, isTiled = false;
  /// Whether each operand is used again with other values of the other, as rows and columns are.
  bool isOuter = false;
  /// Whether two operands share some partners but not all, as the taps of a filter do.
  bool slides = false;
  /// Whether a lane goes on to new values of the first, and of the second.
  std::array<bool, 2> advances{};
};

/// A subscript of a thread's own array that the compiler cannot resolve.
struct LocalIndexObservation {
  const clang::VarDecl *variable = nullptr;
  double executions = 0;
  bool differsByLane = false;
};

/// A value for a free argument that would send a branch down another arm.
struct Wish {
  SiteId site;
  unsigned arm;
  unsigned argument;
  int64_t number;

  auto operator<=>(const Wish &) const = default;
};

struct Observations {
  const clang::FunctionDecl *kernel = nullptr;
  Scenario scenario;
  std::map<SiteId, AccessObservation> accesses;
  std::map<SiteId, BranchObservation> branches;
  std::map<SiteId, SyncObservation> syncs;
  std::map<SiteId, FragmentObservation> fragments;
  std::map<SiteId, ProductObservation> products;
  /// How often a `double` became something narrower.
  std::map<SiteId, double> narrowings;
  std::map<SiteId, LocalIndexObservation> localIndices;
  double instructions = 0;
  /// Instructions times their active lanes; floating-point operations on the lanes, and on the matrix units.
  double laneInstructions = 0, laneFlops = 0, matrixFlops = 0;

  std::set<Wish> wishes;
  /// Every warp that was run took as many steps as the first.
  bool areWarpsAlike = true;
  /// The components of `threadIdx` that were read, as `Provenance` flags.
  uint32_t threadAxes = 0;
  /// An assertion failed, or a shared array was overrun: the scenario cannot be a real one.
  bool contradicted = false;
  /// Why some code was not run.
  std::string gap;
  uint64_t steps = 0;

  /// The block's time with every access made ideal, save the gathers, which stay as they are.
  Demand idealDemand() const;
  /// The block's time as written.
  Demand demand() const;
  bool reaches(SiteId site) const {
    return accesses.contains(site) || branches.contains(site) || syncs.contains(site) || fragments.contains(site) ||
           products.contains(site) || narrowings.contains(site) || localIndices.contains(site);
  }
};

/// Whether each lane goes to an unrelated, loaded address, rather than along a row of its own.
bool isGather(const AccessObservation &access);

} // namespace warplint

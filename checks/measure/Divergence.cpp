#include "checks/measure/Divergence.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint {
namespace {

unsigned stretchesOf(LaneMask lanes) { return std::popcount(lanes & ~(lanes << 1)); }

class Divergence {
public:
  Divergence(const Trace &trace, llvm::ArrayRef<double> work, Measures &measures)
      : trace(trace), work(work), measures(measures) {}

  void read(const Event &event) {
    switch (event.kind) {
    case Event::Kind::Branch: readBranch(event, trace.branches[event.detail]); break;
    case Event::Kind::Loop: readLoop(event, trace.loops[event.detail]); break;
    case Event::Kind::Iteration: {
      BranchObservation &seen = measures.branches[event.site];
      seen.executions += event.weight;
      seen.takenArms = 1;
      seen.workingLanes += event.weight * std::popcount(event.lanes);
      break;
    }
    case Event::Kind::Parting: noteSplit(event); break;
    case Event::Kind::LeaveLoop: measures.branches[event.site].leavesLoop = true; break;
    case Event::Kind::LeaveFunction: measures.branches[event.site].leavesFunction = true; break;
    case Event::Kind::Stop:
      for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1)
        waiting[std::countr_zero(rest)] = {event.site, work[trace.idOf(event)]};
      break;
    case Event::Kind::Resume: readResumption(event); break;
    case Event::Kind::Barrier:
    case Event::Kind::Exchange: readSync(event, trace.syncs[event.detail]); break;
    default: break;
    }
  }

private:
  /// For an idle lane, the site that stopped it and the work at that moment.
  struct Wait {
    SiteId site = kNoSite;
    double since = 0;
  };

  void readResumption(const Event &event) {
    const double now = work[trace.idOf(event)];
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1)
      if (const auto [site, since] = waiting[std::countr_zero(rest)]; site != kNoSite && now > since)
        measures.branches[site].idle += (now - since) / trace.width;
  }

  void noteSplit(const Event &event) {
    measures.branches[event.site].splits += event.weight;
    measures.branches[event.site].splitWarps |= uint64_t{1} << trace.warp;
  }

  void noteOutcome(const Event &event, int64_t least, int64_t greatest) {
    if (event.isOnTheSide || !decided.insert(event.site).second)
      return;
    BranchObservation &seen = measures.branches[event.site];
    seen.leastOutcome = std::min(seen.leastOutcome, least);
    seen.greatestOutcome = std::max(seen.greatestOutcome, greatest);
  }

  void readBranch(const Event &event, const Branch &branch) {
    BranchObservation &seen = measures.branches[event.site];
    seen.from.dependOn(branch.from);
    seen.executions += event.weight;
    if (branch.isDecided)
      noteOutcome(event, branch.arms[0].lanes != 0 ? 0 : 1, branch.arms[1].lanes != 0 ? 1 : 0);
    unsigned ways = 0;
    for (const auto [index, arm] : llvm::enumerate(branch.arms)) {
      ways += arm.lanes != 0 ? 1 : 0;
      seen.takenArms |= arm.lanes != 0 && !branch.isSwitch ? uint64_t{1} << index : 0;
      seen.hasLeavingArm |= arm.endsKernel;
    }
    if (ways > 1) {
      seen.mostWays = std::max(seen.mostWays, ways);
      readSplit(event, branch, seen);
    }
  }

  llvm::ArrayRef<Event> eventsOf(const Branch::Arm &arm) const {
    return llvm::ArrayRef(trace.events).slice(arm.first, arm.end - arm.first);
  }

  /// The longest run of routines and accesses that both arms make alike, with the arithmetic between them.
  double commonWorkOf(const Branch::Arm &a, const Branch::Arm &b) const {
    constexpr size_t kMostSteps = 32;
    const auto costlyIn = [&](const Branch::Arm &arm) {
      llvm::SmallVector<const Event *> steps;
      for (const Event &event : eventsOf(arm))
        if (steps.size() < kMostSteps && (event.kind == Event::Kind::Load ||
                                          (event.kind == Event::Kind::Arithmetic &&
                                           (event.operation >= Operation::Approximate || isDivision(event.operation)))))
          steps.push_back(&event);
      return steps;
    };
    const auto isAlike = [&](const Event *x, const Event *y) {
      return x->kind == y->kind &&
             (x->isAccess() ? trace.accessOf(*x).address.from.region == trace.accessOf(*y).address.from.region
                            : x->operation == y->operation && x->operands == y->operands);
    };
    const auto first = costlyIn(a), second = costlyIn(b);
    double most = 0;
    for (const auto *x = first.begin(); x != first.end(); ++x)
      for (const auto *y = second.begin(); y != second.end(); ++y)
        if (const auto *end = std::mismatch(x, first.end(), y, second.end(), isAlike).first; end != x)
          most =
              std::max(most, work[end == first.end() && first.size() == kMostSteps ? a.end : trace.idOf(*end[-1]) + 1] -
                                 work[trace.idOf(**x)]);
    return most;
  }

  void readSplit(const Event &event, const Branch &branch, BranchObservation &seen) {
    const auto workIn = [&](const Branch::Arm &arm) { return work[arm.end] - work[arm.first]; };
    // Where the arms do nothing but leave, the work is in what the other lanes go on to.
    const auto rank = [&](const Branch::Arm &arm) {
      return std::tuple(arm.lanes != 0, !arm.endsInJump || branch.arms.size() > 2, workIn(arm));
    };
    const LaneMask working = llvm::max_element(branch.arms, [&](const Branch::Arm &a, const Branch::Arm &b) {
                               return rank(a) < rank(b);
                             })->lanes;
    auto armWork = llvm::to_vector_of<double, 2>(llvm::map_range(branch.arms, workIn));
    llvm::sort(armWork, std::greater());
    noteSplit(event);
    seen.longestArm += armWork[0];
    seen.secondArm += armWork[1];
    seen.commonWork += branch.arms.size() == 2 && armWork[1] > 0
                           ? std::min(commonWorkOf(branch.arms[0], branch.arms[1]), armWork[1])
                           : 0;
    for (const Branch::Arm &arm : branch.arms)
      for (const Event &part : eventsOf(arm))
        if (part.isAccess() || (part.kind == Event::Kind::Arithmetic && part.operands >= Operands::Float &&
                                part.operation != Operation::Compare))
          seen.dataWork += part.weight;
    seen.workingLanes += event.weight * std::popcount(working);
    seen.mostWorkingLanes = std::max<unsigned>(seen.mostWorkingLanes, std::popcount(working));
    seen.mostStretches = std::max(seen.mostStretches, stretchesOf(working));
    seen.splitChanges |= firstSplits.try_emplace(event.site, working).first->second != working;
    seen.splitByData |= branch.from.splitsLanes();
    if (seen.lanes.empty())
      for (unsigned lane = 0; lane < trace.width; ++lane) {
        const auto *taken =
            llvm::find_if(branch.arms, [&](const Branch::Arm &arm) { return hasLane(arm.lanes, lane); });
        seen.lanes.push_back(taken == branch.arms.end() ? -1 : static_cast<int>(taken - branch.arms.begin()));
      }
    if (branch.loop != kNoSite)
      seen.loop = branch.loop;
  }

  void readLoop(const Event &event, const Loop &loop) {
    BranchObservation &seen = measures.branches[event.site];
    seen.from.dependOn(loop.from);
    seen.splitByData |= loop.isSplitByData;
    int64_t least = INT64_MAX, most = 0;
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1) {
      least = std::min(least, loop.trips[std::countr_zero(rest)]);
      most = std::max(most, loop.trips[std::countr_zero(rest)]);
    }
    if (seen.lanes.empty() && most > least)
      for (unsigned lane = 0; lane < trace.width; ++lane)
        seen.lanes.push_back(hasLane(event.lanes, lane) ? static_cast<int>(loop.trips[lane]) : -1);
    seen.mostTrips = std::max(seen.mostTrips, most);
    seen.tripSpread = std::max(seen.tripSpread, most - least);
    if (loop.isDecided)
      noteOutcome(event, least, most);
  }

  void readSync(const Event &event, const Sync &sync) {
    if (!sync.expected)
      return;
    SyncObservation &seen = measures.syncs[event.site];
    if (const LaneMask missing = *sync.expected & ~event.lanes; missing != 0 && !seen.splitBy && event.lanes != 0) {
      if (const SiteId culprit = waiting[std::countr_zero(missing)].site; culprit != kNoSite)
        seen.splitBy = culprit;
      seen.arrived = std::popcount(event.lanes & *sync.expected);
      seen.expected = std::popcount(*sync.expected);
    }
    for (const Guard &guard : sync.guards) {
      measures.branches[guard.site].barrierArms |= uint64_t{1} << guard.arm;
      if (guard.from.followsThread())
        seen.guards.insert(guard.site);
    }
  }

  const Trace &trace;
  llvm::ArrayRef<double> work;
  Measures &measures;
  std::array<Wait, kMaxLanes> waiting{};
  llvm::DenseMap<SiteId, LaneMask> firstSplits;
  llvm::DenseSet<SiteId> decided;
};

} // namespace

void measureDivergence(const Trace &trace, llvm::ArrayRef<double> work, Measures &measures) {
  assert(work.size() == trace.events.size() + 1);
  Divergence divergence(trace, work, measures);
  for (const Event &event : trace.events)
    divergence.read(event);
}

} // namespace warplint

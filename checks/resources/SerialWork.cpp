#include "checks/ast/Reach.h"
#include "checks/core/Sharing.h"
#include "checks/measure/Paths.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

using LoopEvidence = Evidence<LoopObservation>;

constexpr double kFewestTrips = 16;
/// At most one thread in this many works, where the rest of the block is said to idle.
constexpr double kIdleRatio = 8;
/// Below this share of the GPU's threads, a warp for each row is not cure enough.
constexpr double kNearlyEmpty = 1.0 / 16;
/// These cures cost registers, a reduction or a second launch, so they must promise this much.
constexpr double kLeastSpeedup = 1.5;

double threadsInGrid(const KernelView &view, const Observations &run) {
  const Scenario &scenario = run.scenario;
  if (!scenario.isGridGiven || scenario.blockSampled)
    return view.target.threadCapacity();
  return static_cast<double>(scenario.blocks()) * view.exploration.busyShare(run) *
         static_cast<double>(scenario.threads());
}

/// Of a grid whose size comes at run time: whether it has a thread for each result of a sum whose length also does. The
/// work is then the product of two sizes, and only one of them makes threads. A window along a signal is mostly short.
bool spreadsOneOfTwoSizes(const Observations &run, const LoopObservation &loop) {
  return loop.dependence == LoopDependence::Reduction && loop.from.isSampled() && !loop.from.followsThread() &&
         llvm::any_of(run.accesses,
                      [&](const auto &access) {
                        return loop.sites.contains(access.first) && access.second.space == Space::Global;
                      }) &&
         llvm::none_of(run.accesses, [&](const auto &access) {
           return loop.sites.contains(access.first) && access.second.runLength > 2 &&
                  access.second.from.followsThread();
         });
}

/// Whether nothing speaks for a small grid. A default does; and so does a size that counts both the threads and each
/// one's trips, since the work is then its square.
bool mayFillGpu(const Observations &run, const LoopObservation &loop) {
  const auto hasDefault = [](const Argument &argument) { return argument.ground == Ground::Default; };
  const auto countsThreads = [&](const auto &branch) {
    return branch.second.from.followsBlock() && (branch.second.from.arguments() & loop.from.arguments()) != 0;
  };
  return run.scenario.gridSampled && llvm::none_of(run.scenario.arguments, hasDefault) &&
         llvm::none_of(run.branches, countsThreads);
}

bool isSplittable(const LoopObservation &loop) {
  return loop.dependence <= LoopDependence::Scan && loop.isCountable && !loop.hasSync;
}

/// Threads that data keeps from a loop have items of their own, and how many they are is only a guess.
bool isThinnedByData(const Observations &run, SiteId loop) {
  const Enclosure around(run.traces, loop);
  bool byData = false, byIndex = false;
  for (const auto &[site, branch] : run.branches) {
    byData |= branch.splitByData;
    byIndex |= branch.from.isExact() && branch.leastOutcome != branch.greatestOutcome && branch.mostTrips == 0 &&
               (branch.hasLeavingArm || branch.leavesFunction || llvm::is_contained(around.branches, site));
  }
  return byData && !byIndex;
}

/// A kernel whose only result is text is a diagnostic, and is serial so that its lines come in order.
/// A recording shows that one runs all the same.
bool onlyPrints(const KernelView &view) {
  if (view.launch && view.launch->recorded)
    return false;
  for (const std::vector<Observations> &group : view.exploration.allRuns())
    for (const Observations &run : group)
      for (const AccessObservation &access : llvm::make_second_range(run.accesses))
        if (access.kind != Event::Kind::Load && access.space == Space::Global)
          return false;
  return llvm::any_of(Reach(view.kernel).functions,
                      [](const clang::FunctionDecl *function) { return plainName(*function) == "printf"; });
}

/// Why a loop is slow, if it is for want of threads.
Cause diagnose(const KernelView &view, const Observations &run, SiteId site, const LoopObservation &loop) {
  const Scenario &scenario = run.scenario;
  const auto block = static_cast<double>(scenario.threads());
  if (loop.trips < kFewestTrips || loop.isOnTheSide)
    return Cause::None;
  // Rows beyond the end of the data have no work to share, but idle threads all the same.
  const bool isGuarded = llvm::any_of(run.branches, [](const auto &branch) {
    return branch.second.from.followsThread() && branch.second.mostTrips == 0;
  });
  const bool isFewInGrid = scenario.blocks() == 1 && run.syncs.empty();
  if (isSplittable(loop) && isGuarded && loop.threads * kIdleRatio <= block && !isFewInGrid &&
      !isThinnedByData(run, site))
    return Cause::IdleThreads;
  const double filled = threadsInGrid(view, run) / view.target.threadCapacity();
  // A loop that strides over the grid, or over one of a few blocks, needs only another launch.
  const bool needsOnlyBlocks =
      loop.from.hasGridSize() ||
      (loop.dependence != LoopDependence::Scan && loop.from.followsThread() && !loop.from.isLoaded() && block > 1 &&
       2 * scenario.blocks() <= view.target.gpu.processors);
  if (filled > kUnderfilled || needsOnlyBlocks || (walksRows(run, loop) && filled > kNearlyEmpty))
    return Cause::None;
  if (scenario.gridSampled)
    return isSplittable(loop) && filled <= kNearlyEmpty && spreadsOneOfTwoSizes(run, loop) ? Cause::FewThreads
                                                                                           : Cause::None;
  // A load can go ahead of earlier passes' stores only where the indices show whether they meet.
  const bool mayLoadAhead =
      !loop.loadsItsOutput ||
      (!loop.hasSync && loop.from.isExact() && llvm::all_of(run.accesses, [&](const auto &access) {
        return !loop.sites.contains(access.first) || access.second.from.isExact();
      }));
  return isSplittable(loop) ? Cause::FewThreads : mayLoadAhead ? Cause::WaitingLoads : Cause::None;
}

Cure cureFor(const KernelView &view, Cause cause, llvm::ArrayRef<LoopEvidence> loops) {
  const Observations &run = loops.front().run();
  const LoopObservation &first = loops.front().seen();
  const auto block = static_cast<double>(run.scenario.threads());
  Cure cure{.usesIdleThreads = cause == Cause::IdleThreads};
  for (const LoopEvidence &loop : loops) {
    (cause == Cause::WaitingLoads ? cure.batched : cure.sharedLoops).insert(loop.site);
    for (const auto &[site, access] : run.accesses)
      if (cause != Cause::WaitingLoads && loop.seen().sites.contains(site) && access.runLength > 2)
        cure.ideal.insert(site);
  }
  // Each thread keeps a few trips, and no more than a block joins its results.
  constexpr double kTripsLeft = 4;
  const double room = cause == Cause::IdleThreads
                          ? block / first.threads
                          : view.target.threadCapacity() / threadsInGrid(view, run) * block / first.threads;
  if (cause != Cause::WaitingLoads)
    cure.sharers = static_cast<double>(std::bit_floor(
        static_cast<uint64_t>(std::clamp<double>(std::min(room, first.trips / kTripsLeft), 1, kMaxBlockThreads))));
  return cure;
}

/// A fold over all of a block's threads costs the same whatever the sizes, so it counts where the block's own loops are
/// short. Unset for any other loop, and where the sizes are known.
std::optional<Observations> withShortLoops(const KernelView &view, const LoopEvidence &loop) {
  constexpr int64_t kFewTrips = 4;
  constexpr double kLongFold = 128;
  const Observations &run = loop.run();
  if (loop.seen().from.isOpen() ||
      loop.seen().trips < std::max(kLongFold, static_cast<double>(run.scenario.threads()) / 2) ||
      llvm::none_of(run.traces.front().loops, [](const Loop &own) { return own.from.isSampled(); }))
    return std::nullopt;
  Observations shorter = view.exploration.runAgain(run, view.exploration.resize(run, {.rest = kFewTrips}));
  return shorter.reaches(loop.site) ? std::optional(std::move(shorter)) : std::nullopt;
}

void describe(const KernelView &view, const LoopEvidence &loop, Diagnosis &finding) {
  const LoopObservation &seen = loop.seen();
  const Scenario &scenario = loop.run().scenario;
  const std::string trips = seen.from.isOpen() ? "this loop" : "this loop of " + formatCount(seen.trips) + " trips";
  const double threads = threadsInGrid(view, loop.run()) * seen.threads / static_cast<double>(scenario.threads());
  const auto run = [&](double count) {
    return count <= 1 ? view.say("one $thread runs") : view.say("{0} $threads run", formatCount(std::round(count)));
  };
  const llvm::StringRef joining = seen.dependence == LoopDependence::Scan ? ", as a parallel prefix sum"
                                  : seen.dependence == LoopDependence::Reduction
                                      ? ", and combine their results with a reduction"
                                      : "";
  if (finding.cause == Cause::IdleThreads) {
    finding.message = view.say("{0} {1} while the rest of the $block idles", run(seen.threads), trips);
    finding.help = view.say("let the $block's $threads share the trips{0}", joining);
    return;
  }
  finding.message = llvm::formatv("only {0} {1}, on a GPU that holds {2}", run(threads), trips,
                                  formatCount(view.target.threadCapacity()));
  if (scenario.gridSampled)
    finding.notes.insert(
        finding.notes.begin(),
        {finding.place,
         view.say("the $grid's size comes at run time, and is assumed; the gain is gone from about {0} $threads on",
                  formatCount(kUnderfilled * view.target.threadCapacity()))});
  if (finding.cause == Cause::WaitingLoads) {
    finding.message += ", and each pass waits for its own loads";
    finding.help = "load the inputs of several passes into local variables before the first of them is used";
  } else {
    finding.help = view.say("let about {0} $threads share each one's trips{1}", formatCount(finding.factor), joining);
  }
}

} // namespace

bool walksRows(const Observations &run, const LoopObservation &loop) {
  return llvm::any_of(run.accesses, [&](const auto &access) {
    return loop.sites.contains(access.first) && access.second.runLength > 2 && access.second.ratio() > 2;
  });
}

std::vector<Diagnosis> checkSerialWork(const KernelView &view) {
  const auto passesOf = [&](const Observations &run) {
    // Most kernels fill the GPU and leave no thread out, which shows at once.
    const bool leavesThreadsOut = llvm::any_of(run.traces, [&](const Trace &trace) {
      return trace.loops.size() != run.traces.front().loops.size() || llvm::any_of(trace.loops, [&](const Loop &loop) {
               return !loop.iterations.empty() &&
                      std::popcount(trace[loop.iterations.front()].lanes) * kIdleRatio <= trace.width;
             });
    });
    return leavesThreadsOut || threadsInGrid(view, run) <= kUnderfilled * view.target.threadCapacity()
               ? measureIterations(run.traces)
               : std::map<SiteId, LoopObservation>();
  };
  std::vector<LoopEvidence> loops = view.evidence(passesOf, stmt());
  // Of nested loops, one that can be split comes first, and then the longest.
  llvm::sort(loops, [](const LoopEvidence &a, const LoopEvidence &b) {
    return std::tuple(isSplittable(a.seen()), a.seen().trips, b.site) >
           std::tuple(isSplittable(b.seen()), b.seen().trips, a.site);
  });
  std::map<std::pair<Cause, const Observations *>, std::vector<LoopEvidence>> groups;
  for (const LoopEvidence &loop : loops) {
    const Cause cause = diagnose(view, loop.run(), loop.site, loop.seen());
    if (cause == Cause::None || !loop.always([&](const Observations &run, const LoopObservation &seen) {
          return diagnose(view, run, loop.site, seen) == cause;
        }))
      continue;
    std::vector<LoopEvidence> &group = groups[{cause, &loop.run()}];
    if (llvm::none_of(group, [&](const LoopEvidence &other) {
          return other.seen().sites.contains(loop.site) || loop.seen().sites.contains(other.site);
        }))
      group.push_back(loop);
  }
  std::optional<Diagnosis> best;
  for (const auto &[key, group] : groups) {
    Diagnosis finding = view.findingFor(group);
    const Cure cure = cureFor(view, key.first, group);
    if (Observations run = group.front().run();
        key.first == Cause::FewThreads && std::exchange(run.scenario.gridSampled, false))
      view.weigh(finding, &run, cure);
    else
      view.weigh(finding, group.front().runs(), cure);
    if (const std::optional<Observations> shorter = key.first == Cause::IdleThreads && finding.speedup < kLeastSpeedup
                                                        ? withShortLoops(view, group.front())
                                                        : std::nullopt) {
      view.weigh(finding, &*shorter, cure);
      finding.notes.insert(
          finding.notes.begin(),
          {finding.place, view.say("this holds where each $thread's own loops make only a few trips")});
    }
    if (finding.speedup < kLeastNotedSpeedup ||
        (best && std::pair(best->speedup, best->place) >= std::pair(finding.speedup, finding.place)))
      continue;
    finding.cause = key.first;
    finding.factor = cure.sharers;
    finding.picture = {};
    if (finding.cause != Cause::WaitingLoads)
      finding.sharedLoops = finding.sites;
    if (finding.microseconds < kShortLaunch || finding.speedup < kLeastSpeedup || onlyPrints(view))
      finding.caveat = Caveat::Small;
    else if (key.first == Cause::FewThreads && mayFillGpu(group.front().run(), group.front().seen()))
      finding.caveat = Caveat::Unsure;
    describe(view, group.front(), finding);
    best = std::move(finding);
  }
  return best ? std::vector{*best} : std::vector<Diagnosis>();
}

} // namespace warplint

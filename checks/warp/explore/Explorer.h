// Runs a kernel under enough scenarios to cover what one launch leaves open.
//
// Guarantees: there is at least one run, and the work is bounded. A scenario that cannot be real counts only if none
// can. Assumes: an interior block, and a few of its warps, stand for the grid.
#pragma once

#include "checks/measure/Cure.h"
#include "checks/warp/explore/Blocks.h"
#include "checks/warp/explore/Observations.h"
#include "checks/warp/explore/Sampler.h"
#include "checks/warp/run/Run.h"

#include <deque>

namespace warplint {

/// What is to be explored: a kernel under one launch, or under none.
struct Subject {
  /// One function, or a template's instances for several guessed arguments.
  std::vector<KernelEntry> instances;
  const Launch *launch = nullptr;
  KernelHints hints;
  std::optional<Dim3> fallbackBlock;
  /// For the free arguments that are small by their names.
  Pins usual;
};

/// A site as each scenario that reached it saw it.
template <typename Observation> struct Evidence {
  SiteId site;
  /// The first is the witness.
  std::vector<std::pair<const Observations *, std::shared_ptr<const Observation>>> samples;

  const Observations &run() const { return *samples.front().first; }
  const Observation &seen() const { return *samples.front().second; }

  std::vector<const Observations *> runs() const {
    const auto all = llvm::make_first_range(samples);
    return {all.begin(), all.end()};
  }
  template <typename Predicate> bool always(Predicate holds) const {
    return llvm::all_of(samples, [&](const auto &sample) { return holds(*sample.first, *sample.second); });
  }
};

class Exploration {
public:
  Exploration(const Subject &subject, const Target &target, const ParseErrors &errors);

  const Sites &sites() const { return model.sites; }
  uint64_t stepsTaken() const { return steps; }
  /// Why some code was not run; empty if all of it was.
  Gap gap() const;

  /// Each site is judged by the first group of scenarios that reaches it. A later group bends an argument to reach
  /// one arm, which says nothing about the rest of the kernel.
  /// `observe` gives a run's observations by site: a member of the measures, or a check's own reading of the traces.
  template <typename Observe> auto evidence(Observe observe) const {
    using BySite = std::remove_cvref_t<std::invoke_result_t<Observe, const Observations &>>;
    using Observation = BySite::mapped_type;
    std::map<SiteId, Evidence<Observation>> found;
    for (const std::vector<Observations> &group : groups) {
      std::map<SiteId, Evidence<Observation>> inGroup;
      for (const Observations &run : group) {
        std::shared_ptr<const BySite> sites;
        if constexpr (std::is_member_pointer_v<Observe>)
          sites = {sites, &(run.*observe)};
        else
          sites = std::make_shared<const BySite>(observe(run));
        for (const auto &[site, seen] : *sites)
          inGroup.try_emplace(site, site)
              .first->second.samples.emplace_back(&run, std::shared_ptr<const Observation>(sites, &seen));
      }
      found.merge(inGroup);
    }
    const auto values = llvm::make_second_range(found);
    return std::vector<Evidence<Observation>>(values.begin(), values.end());
  }

  /// The scenarios in which no argument is bent.
  llvm::ArrayRef<Observations> plainRuns() const { return groups.front(); }
  /// The size of the `__shared__` variables that any run used.
  int64_t staticSharedBytes() const;
  /// Static and dynamic.
  int64_t sharedBytes(const Scenario &scenario) const {
    return staticSharedBytes() + std::max<int64_t>(scenario.sharedBytes.value_or(0), 0);
  }
  /// The plain runs, those of each bent argument, and that of one block that is unlike the rest.
  llvm::ArrayRef<std::vector<Observations>> allRuns() const { return groups; }
  /// The first run that reaches a site.
  const Observations &witnessOf(SiteId site) const;
  Scenario resize(const Observations &run, Sizing sizing) const;
  /// The share of the grid along x that lies ahead of the end of the data.
  double busyShare(const Observations &run) const;
  /// What a few warps of other blocks show. It is kept with the run.
  const GridSample &gridSampleOf(const Observations &run) const;
  /// The least time that the launch's instructions and sectors take, which costs nothing to work out.
  double roughMicroseconds() const;
  /// `registers` is 0 where no recording gives them.
  Estimate estimate(const Observations &run, int64_t registers, const Cure &cure = {}) const {
    return estimateOn(model.target, run, registers, cure);
  }
  /// `target` may differ from its own in the clock.
  Estimate estimateOn(const Target &target, const Observations &run, int64_t registers, const Cure &cure) const;
  /// Every finding asks for it.
  double microsecondsAsWritten(const Observations &run, int64_t registers, double openTrips) const;
  /// Runs one more block, which changes no evidence.
  Observations runAgain(const Observations &run, Scenario scenario, const RunOptions &options = {}) const;
  /// A middle warp of the run's and the one before it, since a stencil's warps share data only with the next. Empty
  /// where the run has two such warps already, or is long.
  std::vector<Trace> runNeighbours(const Observations &run) const;

private:
  struct Instance {
    KernelEntry entry;
    Sampler sampler;
    std::vector<Dim3> shapes;
    /// What keeps its arrays and assertions whole.
    Pins pins;
    /// Set where blocks differ in their work.
    std::optional<BlockChoice> choice;
  };

  /// `isEnough` may end the run after its first warp.
  Observations runBlock(const KernelEntry &entry, Scenario scenario, const RunOptions &options = {},
                        llvm::function_ref<bool(const Trace &)> isEnough = nullptr) const;
  Observations runSample(const Instance &instance, unsigned sample, const Dim3 &shape, const Pins &pins) const;
  /// Looks for a value of a free argument under which `run`'s scenario is not contradicted.
  std::optional<Observations> mend(Instance &instance, const Observations &run);
  const Instance &instanceOf(const Observations &run) const;
  /// Starts again each time that an argument turns out to count the whole grid's work. A long one ends after its first
  /// warp if that shows `shape` to be the wrong guess.
  Observations runPilot(Instance &instance, const Dim3 &shape);
  void runFirstGroup(Instance &instance, std::vector<Observations> &group);
  /// Bounds guards split only the grid's last block, where a barrier inside one goes wrong.
  void addBarriersOfLastBlock(Observations &interior);
  void addSpecialBlock();
  void grantWishes(const Instance &instance);
  /// Adds a group of scenarios with these values.
  void runBent(const Instance &instance, const Pins &pins, bool isSought = false);
  /// Tries other values for each of the `arguments` alone, until the block gets where `isReached` wants it.
  std::optional<Pins> search(const Instance &instance, uint64_t arguments,
                             llvm::function_ref<bool(const Observations &)> isReached);
  /// Looks for sizes, or another block, under which some thread has work, where none has in `idle`.
  bool findWork(Instance &instance, const Observations &idle);
  /// The same where threads keep a margin from a domain's edges. The margin is a constant or one of the `arguments`.
  bool findInterior(Instance &instance, uint64_t arguments);
  void reachLoops(const Instance &instance);
  Estimate estimateAlone(const Target &target, const Observations &run, int64_t registers, const Cure &cure) const;

  mutable Model model;
  std::deque<Instance> instances;
  std::vector<std::vector<Observations>> groups;
  /// The last group is the grid's first or last block, whose work no other block has.
  bool hasSpecialBlock = false;
  /// The work of the slowest block on the program's own data, over the mean one's.
  double slowestOnData = 1;
  unsigned searchesMade = 0;
  mutable uint64_t steps = 0;
  mutable std::map<std::tuple<const Observations *, int64_t, double>, double> timesAsWritten;
};

} // namespace warplint

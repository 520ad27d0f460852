// Runs a kernel under enough scenarios to cover what one launch leaves open.
#pragma once

#include "checks/warp/Interpreter.h"

namespace warplint {

/// What is to be explored: a kernel under one launch, or under none.
struct Subject {
  /// One function, or a template's instances for several guessed arguments.
  std::vector<const clang::FunctionDecl *> instances;
  const Launch *launch = nullptr;
  KernelHints hints;
  std::optional<Dim3> fallbackBlock;
};

/// The most threads that `__launch_bounds__` allows.
std::optional<int64_t> launchBound(const clang::FunctionDecl &kernel);

/// A site as each scenario that reached it saw it.
template <typename Observation> struct Evidence {
  SiteId site;
  /// The first is the witness.
  std::vector<std::pair<const Observations *, const Observation *>> samples;

  const Observations &run() const { return *samples.front().first; }
  const Observation &seen() const { return *samples.front().second; }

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
  std::string gap() const;

  /// Each site is judged by the first group of scenarios that reaches it. A later group bends an argument to reach
  /// one arm, which says nothing about the rest of the kernel.
  template <typename Observation>
  std::vector<Evidence<Observation>> evidence(std::map<SiteId, Observation> Observations::*kind) const {
    std::map<SiteId, Evidence<Observation>> found;
    for (const std::vector<Observations> &group : groups) {
      std::map<SiteId, Evidence<Observation>> inGroup;
      for (const Observations &run : group)
        for (const auto &[site, seen] : run.*kind)
          inGroup.try_emplace(site, site).first->second.samples.emplace_back(&run, &seen);
      found.merge(inGroup);
    }
    const auto values = llvm::make_second_range(found);
    return {values.begin(), values.end()};
  }

  /// The scenarios in which no argument is bent.
  llvm::ArrayRef<Observations> plainRuns() const { return groups.front(); }
  /// The size of the `__shared__` variables that any run used.
  int64_t staticSharedBytes() const;
  /// Static and dynamic.
  int64_t sharedBytes(const Scenario &scenario) const {
    return staticSharedBytes() + std::max<int64_t>(scenario.sharedBytes.value_or(0), 0);
  }
  /// The first run that reaches a site.
  const Observations &witnessOf(SiteId site) const;
  Scenario resize(const Observations &run, Sizing sizing) const;
  /// Runs one more block, which changes no evidence.
  Observations runAgain(const Observations &run, Scenario scenario, Survey *survey = nullptr) const;

private:
  struct Instance {
    const clang::FunctionDecl *kernel;
    Sampler sampler;
    std::vector<Dim3> shapes;
  };

  /// `like` is an earlier run down the same arms.
  Observations runBlock(const clang::FunctionDecl &kernel, Scenario scenario, const Observations *like = nullptr) const;
  /// Starts again each time that an argument turns out to count the whole grid's work.
  Observations runPilot(Instance &instance, const Dim3 &shape);
  void runFirstGroup(Instance &instance, std::vector<Observations> &group);
  /// Bounds guards split only the grid's last block, where a barrier inside one goes wrong.
  void addBarriersOfLastBlock(const clang::FunctionDecl &kernel, Observations &interior);
  void grantWishes(const Instance &instance);

  mutable Model model;
  std::vector<Instance> instances;
  std::vector<std::vector<Observations>> groups;
  mutable uint64_t steps = 0;
};

} // namespace warplint

#include "checks/fix/Trial.h"

#include "checks/fix/Accounting.h"
#include "checks/launch/LaunchReader.h"
#include "checks/launch/Offload.h"
#include "checks/launch/Symbols.h"
#include "checks/measure/Passes.h"
#include "checks/resources/ResourceChecks.h"
#include "checks/warp/explore/Rehearsal.h"

namespace warplint {
using namespace clang;
namespace {

using Likeness = Machine::Likeness;

/// The first three are always tried. The others are for loops that those leave too short to tell anything.
constexpr std::array<int64_t, 5> kAwkwardSizes{11, 37, 71, 1201, 20011};
constexpr size_t kMostVariants = 6;
/// Scattered integers come first. As indices or row offsets they make threads race, which rising ones do not.
constexpr std::array<int64_t, 5> kRises{0, 1, 19, 421, 2111};

constexpr llvm::StringLiteral kUntried = "no small launch of it could be run and compared";
/// For one launch. A fix that has a proof of its own gets one small launch, as a cross-check.
constexpr uint64_t kMostSteps = 3'000'000, kStepsIfProved = 100'000;

class Trial {
public:
  Trial(const KernelView &view, const Observations &witness, const Proposal &proposal, const Surroundings &surroundings,
        const EditedUnit &edited)
      : view(view), witness(witness), proposal(proposal), surroundings(surroundings), edited(edited), index(edited.ast),
        language(*witness.entry->language) {}

  /// Why the edit may not keep the results; empty if it does.
  StringRef objection() const {
    std::vector<Variant> variants = surroundings.variantsThatRun(*witness.entry->function);
    std::set<std::pair<const FunctionDecl *, Dim3>> tried;
    std::erase_if(variants, [&](const Variant &variant) {
      return !tried.emplace(variant.kernel, blockOf(variant, view)).second;
    });
    if (variants.size() > kMostVariants && !proposal.isProved)
      return "the kernel has too many instances to try";
    const Likeness needed = proposal.fix.isSafe ? Likeness::Same : Likeness::Rounded;
    for (const Variant &variant : llvm::ArrayRef(variants).take_front(proposal.movesItems ? 0 : kMostVariants))
      if (const std::optional<Likeness> likeness = compare(variant); likeness ? likeness < needed : !proposal.isProved)
        return likeness ? "it changes the results" : StringRef(kUntried);
    return edited.errors.all().size() <= surroundings.errors.all().size() ? "" : "it does not compile";
  }

  /// Unset if the edited kernel was not found. `isGridSmall` takes a grid whose size
  /// comes at run time to be the sampled one, provided that the edit costs little in a grid that fills the GPU.
  std::optional<Times> time(bool isGridSmall) const {
    const FunctionDecl *kernel = counterpartOf(*witness.entry->function);
    if (!kernel)
      return std::nullopt;
    Launch launch = launchOf(*kernel, view.launch).value_or(Launch{});
    for (const auto [size, factor] : llvm::zip(launch.grid, proposal.launch.gridFactors))
      size = launch.terms.binary(Op::Mul, size, launch.terms.constant(factor), kLong);
    if (const int64_t divisor = proposal.launch.gridDivisor; !launch.grid.empty() && divisor != 1)
      launch.grid[0] = launch.terms.binary(
          Op::Div, launch.terms.binary(Op::Add, launch.grid[0], launch.terms.constant(divisor - 1), kLong),
          launch.terms.constant(divisor), kLong);
    if (!launch.block.empty() && proposal.launch.blockWidth != 0)
      launch.block[0] = launch.terms.constant(proposal.launch.blockWidth);
    if (!launch.block.empty() && proposal.launch.swapsBlockAxes)
      std::swap(launch.block[0], launch.block[1]);
    const Exploration exploration(
        {{language.entryOf(*kernel)}, view.launch ? &launch : nullptr, view.hints, witness.scenario.block}, view.target,
        edited.errors);
    const Observations &pilot = exploration.plainRuns().front();
    Scenario scenario = isOffload(*kernel) ? pilot.scenario : witness.scenario;
    proposal.launch.applyTo(scenario.grid, scenario.block);
    for (const auto [argument, own] : llvm::zip(scenario.arguments, pilot.scenario.arguments))
      argument.type = own.type;
    const double trips = view.recordedTripScale(witness).value_or(1);
    const Cure sharing{.openTrips = trips,
                       .openSharers = proposal.sharesLoops ? static_cast<double>(sharersIn(proposal.launch)) : 1};
    const auto timesOf = [&](const Observations &original, const Observations &changed) {
      const Estimate before = view.exploration.estimate(original, 0, {.openTrips = trips}),
                     after = exploration.estimate(changed, 0, sharing);
      // An open grid is taken to fill the GPU on either side, so the times are brought to the same number of items.
      const double scale = changed.scenario.gridSampled
                               ? before.blocks * static_cast<double>(scenario.blocks()) /
                                     static_cast<double>(witness.scenario.blocks()) / after.blocks
                               : 1;
      return Times{before.microseconds, after.microseconds * scale, after.leastMicroseconds * scale};
    };
    Observations changed = exploration.runAgain(pilot, scenario);
    const Times times = timesOf(witness, changed);
    if (!isGridSmall || !scenario.gridSampled || times.after > view.thresholds.speedup * times.before)
      return times;
    Observations original = witness;
    original.scenario.gridSampled = changed.scenario.gridSampled = false;
    return timesOf(original, changed);
  }

private:
  /// The edited kernel's. A library's launch follows from the edited text, and is read from there.
  std::optional<Launch> launchOf(const FunctionDecl &kernel, const Launch *original) const {
    if (!isOffload(kernel))
      return original ? std::optional(*original) : std::nullopt;
    LaunchReader reader(index);
    const std::vector<const Launch *> launches = reader.launchesOf(kernel);
    return launches.empty() ? std::nullopt : std::optional(*launches.front());
  }

  const FunctionDecl *counterpartOf(const FunctionDecl &kernel) const {
    const std::string symbol = symbolOf(kernel);
    for (const FunctionDecl *other : index.kernels())
      if (!other->isDependentContext() && !other->isInvalidDecl() &&
          other->getDeclName().getAsString() == kernel.getDeclName().getAsString() && symbolOf(*other) == symbol) {
        edited.instantiate(*other);
        return other->getBody() ? other : nullptr;
      }
    return nullptr;
  }

  int64_t sharersIn(const LaunchChange &change) const {
    return std::max({change.gridFactor(), change.blockWidth, proposal.idleSharers});
  }

  LaunchChange smallChange() const {
    // A pass that needs one a multiple of this earlier gets the same block, so it is a number that code seldom has.
    constexpr int64_t kFewMore = 7;
    LaunchChange change = proposal.launch;
    for (int64_t &factor : change.gridFactors)
      factor = proposal.suitsAnyGrid ? std::min(factor, kFewMore) : factor;
    return change;
  }

  /// A loop must go round again for some thread of the edited kernel, or the trial could not fail.
  Coverage coverageToSee(const FunctionDecl &kernel) const {
    Coverage trips;
    for (const auto &[site, loop] : witness.branches)
      if (loop.mostTrips > 1 && &kernel == witness.entry->function)
        trips[view.site(site).stmt] = std::min<int64_t>(
            loop.mostTrips, loop.from.hasGridSize() || loop.from.followsThread() || !proposal.sharesLoops
                                ? 2
                                : sharersIn(smallChange()) + 1);
    // Nor could it for a store that only other data leads to.
    constexpr int64_t kEnoughStores = 64;
    for (const auto &[site, loop] : proposal.sharesLoops && &kernel == witness.entry->function
                                        ? measurePasses(witness.traces)
                                        : std::map<SiteId, LoopObservation>())
      for (const auto &[own, access] : witness.accesses)
        if (access.kind == Event::Kind::Store && loop.sites.contains(own))
          trips[view.site(own).stmt] = kEnoughStores;
    return trips;
  }

  static void strikeOff(Coverage &wanted, const Coverage &made) {
    for (const auto [code, count] : made)
      if (count >= wanted.lookup(code))
        wanted.erase(code);
  }

  struct Outcome {
    /// Unset if the launch cannot be judged.
    std::optional<Likeness> likeness;
    Coverage coverage;
    bool hasReadIntegers;
  };

  Outcome runBoth(const KernelEntry &original, Scenario launch, const KernelEntry &changed, Scenario relaunch,
                  int64_t rise) const {
    const uint64_t steps = proposal.isProved ? kStepsIfProved : kMostSteps;
    relaunch.grid[0] = launch.grid[0] *= proposal.launch.gridDivisor;
    smallChange().applyTo(relaunch.grid, relaunch.block);
    Model first(view.ast(), view.target, surroundings.errors), second(edited.ast, view.target, edited.errors);
    Machine before(first.sites, rise), after(second.sites, rise);
    after.twin = &before;
    const std::optional<Coverage> made = rehearse(first, original, launch, before, steps);
    if (!made || before.hasRace || !before.hasStored() || !rehearse(second, changed, relaunch, after, steps))
      return {std::nullopt, Coverage(), before.hasReadIntegers};
    return {after.hasRace ? Likeness::Different : before.compareWith(after), *made, before.hasReadIntegers};
  }

  /// Unset if no size gave a launch that can be judged.
  std::optional<Likeness> compare(const Variant &variant) const {
    const FunctionDecl *counterpart = variant.kernel->getBody() ? counterpartOf(*variant.kernel) : nullptr;
    if (!counterpart)
      return std::nullopt;
    const KernelEntry original = language.entryOf(*variant.kernel), changed = language.entryOf(*counterpart);
    const std::optional<Launch> relaunch = launchOf(*counterpart, variant.launch);
    const auto scenarioOf = [&](const KernelEntry &entry, int64_t size) {
      return shrink(
          Sampler(entry, &entry == &changed && relaunch ? &*relaunch : variant.launch, view.hints, std::nullopt)
              .sample(0, witness.scenario.block, {}),
          size);
    };
    std::optional<Likeness> least;
    Coverage wanted = proposal.isProved ? Coverage() : coverageToSee(*variant.kernel);

    const auto isSameAt = [&](int64_t a, int64_t b) {
      return llvm::equal(scenarioOf(original, a).arguments, scenarioOf(original, b).arguments,
                         [](const Argument &x, const Argument &y) { return x.number == y.number; });
    };
    for (const int64_t &size :
         llvm::ArrayRef(kAwkwardSizes).slice(proposal.isProved ? 1 : 0, proposal.isProved ? 1 : kAwkwardSizes.size())) {
      if (size > kAwkwardSizes[2] && wanted.empty())
        break;
      if (!proposal.isProved && size != kAwkwardSizes.front() && isSameAt(size, (&size)[-1]))
        continue;
      for (const int64_t rise : llvm::ArrayRef(kRises).take_front(proposal.isProved ? 1 : kRises.size())) {
        const Outcome outcome = runBoth(original, scenarioOf(original, size), changed, scenarioOf(changed, size), rise);
        least = outcome.likeness ? std::min(least.value_or(Likeness::Same), *outcome.likeness) : least;
        if (least == Likeness::Different)
          return least;
        strikeOff(wanted, outcome.coverage);
        if (!outcome.hasReadIntegers || (outcome.likeness && wanted.empty()))
          break;
      }
    }
    return wanted.empty() ? least : std::nullopt;
  }

  const KernelView &view;
  const Observations &witness;
  const Proposal &proposal;
  const Surroundings &surroundings;
  const EditedUnit &edited;
  const UnitIndex index;
  const Language &language;
};

} // namespace

bool tryProposal(const KernelView &view, const Proposal &proposal, const Surroundings &surroundings, Finding &finding) {
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());
  // The edit is timed at the size that the finding was.
  const std::optional<Observations> grown =
      finding.cause == Cause::SmallGrid || finding.cause == Cause::FewWarps ? growWork(view, witness) : std::nullopt;
  StringRef objection = "it does not compile";
  surroundings.reparse(proposal.fix.edits, [&](const EditedUnit &edited) {
    const Trial trial(view, grown ? *grown : witness, proposal, surroundings, edited);
    const std::optional<Times> times = trial.time(/*isGridSmall=*/finding.cause == Cause::FewThreads);
    Finding weighed = finding;
    if (times)
      view.weigh(weighed, *times);
    const bool isFaster = times ? weighed.speedup >= (proposal.isProved ? kLeastNotedSpeedup : view.thresholds.speedup)
                                : proposal.isProved;
    objection = isFaster ? trial.objection() : "the model does not find it faster";

    if (objection.empty() && weighed.severity == finding.severity) {
      finding = std::move(weighed);
      finding.mostSpeedup.reset();
    }
  });
  if (objection.empty())
    std::tie(finding.fix, finding.launchOfFix) = std::pair(proposal.fix, proposal.launch);
  else
    finding.refusedFix = (StringRef(proposal.fix.description).split(", which").first + ": " + objection).str();
  return objection.empty();
}

} // namespace warplint

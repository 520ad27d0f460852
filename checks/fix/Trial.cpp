#include "checks/fix/Trial.h"

#include "checks/fix/Accounting.h"
#include "checks/launch/Symbols.h"
#include "checks/measure/Passes.h"
#include "checks/warp/explore/Rehearsal.h"

namespace warplint {
using namespace clang;
namespace {

using Likeness = Machine::Likeness;

/// The first three are always tried. The others are for loops that those leave too short to tell anything.
constexpr std::array<int64_t, 5> kAwkwardSizes{11, 37, 71, 1201, 20011};
constexpr size_t kMostVariants = 6;
/// For one launch. A fix that has a proof of its own gets one small launch, as a cross-check.
constexpr uint64_t kMostSteps = 3'000'000, kStepsIfProved = 100'000;

class Trial {
public:
  Trial(const KernelView &view, const Observations &witness, const Proposal &proposal, const Surroundings &surroundings,
        const EditedUnit &edited)
      : view(view), witness(witness), proposal(proposal), surroundings(surroundings), edited(edited), index(edited.ast),
        language(*witness.entry->language) {}

  bool keepsResults() const {
    std::vector<Variant> variants = surroundings.variantsThatRun(*witness.entry->function);
    std::set<std::pair<const FunctionDecl *, Dim3>> tried;
    std::erase_if(variants, [&](const Variant &variant) {
      return !tried.emplace(variant.kernel, blockOf(variant, view)).second;
    });
    if (variants.size() > kMostVariants && !proposal.isProved)
      return false;
    const Likeness needed = proposal.fix.isSafe ? Likeness::Same : Likeness::Rounded;
    for (const Variant &variant : llvm::ArrayRef(variants).take_front(kMostVariants))
      if (const std::optional<Likeness> likeness = compare(variant); likeness ? likeness < needed : !proposal.isProved)
        return false;
    return edited.errors.all().size() <= surroundings.errors.all().size();
  }

  /// The microseconds before and after. Unset if the edited kernel was not found.
  std::optional<std::pair<double, double>> time() const {
    const FunctionDecl *kernel = counterpartOf(*witness.entry->function);
    if (!kernel)
      return std::nullopt;
    Launch launch = view.launch ? *view.launch : Launch{};
    if (!launch.grid.empty())
      launch.grid[0] = launch.terms.binary(Op::Mul, launch.grid[0], launch.terms.constant(proposal.gridFactor), kLong);
    if (!launch.block.empty() && proposal.blockWidth != 0)
      launch.block[0] = launch.terms.constant(proposal.blockWidth);
    const Exploration exploration(
        {{language.entryOf(*kernel)}, view.launch ? &launch : nullptr, view.hints, witness.scenario.block}, view.target,
        edited.errors);
    Scenario scenario = relaunched(witness.scenario);
    const Observations &pilot = exploration.plainRuns().front();
    for (const auto [argument, own] : llvm::zip(scenario.arguments, pilot.scenario.arguments))
      argument.type = own.type;
    // The model gives a loop that data ends the same few dozen trips, however many threads share it.
    constexpr double kAssumedTrips = 24;
    const Cure sharing{
        .openTrips =
            1 / std::min(static_cast<double>(std::max(proposal.gridFactor, proposal.blockWidth)), kAssumedTrips)};
    const Estimate before = view.exploration.estimate(witness, 0, {}),
                   after = exploration.estimate(exploration.runAgain(pilot, scenario), 0,
                                                proposal.sharesLoops ? sharing : Cure{});
    // An open grid is taken to fill the GPU on either side, so the times are brought to the same number of items.
    const double scale =
        scenario.gridSampled ? before.blocks * static_cast<double>(proposal.gridFactor) / after.blocks : 1;
    return std::pair(before.microseconds, after.microseconds * scale);
  }

private:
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

  Scenario relaunched(Scenario scenario) const {
    scenario.grid[0] *= proposal.gridFactor;
    scenario.block[0] = proposal.blockWidth != 0 ? proposal.blockWidth : scenario.block[0];
    return scenario;
  }

  /// A loop must go round again for some thread of the edited kernel, or the trial could not fail.
  Trips tripsToSee(const FunctionDecl &kernel) const {
    Trips trips;
    for (const auto &[site, loop] : witness.branches)
      if (loop.mostTrips > 1 && &kernel == witness.entry->function)
        trips[view.site(site).stmt] =
            std::min<int64_t>(loop.mostTrips, loop.from.hasGridSize() || loop.from.followsThread()
                                                  ? 2
                                                  : std::max(proposal.gridFactor, proposal.blockWidth) + 1);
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

  /// Unset if no size gave a launch that can be judged.
  std::optional<Likeness> compare(const Variant &variant) const {
    const FunctionDecl *counterpart = variant.kernel->getBody() ? counterpartOf(*variant.kernel) : nullptr;
    if (!counterpart)
      return std::nullopt;
    const KernelEntry original = language.entryOf(*variant.kernel), changed = language.entryOf(*counterpart);
    const auto scenarioOf = [&](const KernelEntry &entry, int64_t size) {
      return shrink(Sampler(entry, variant.launch, view.hints, std::nullopt).sample(0, witness.scenario.block, {}),
                    size);
    };
    std::optional<Likeness> least;
    Trips wanted = proposal.isProved ? Trips() : tripsToSee(*variant.kernel);
    const uint64_t steps = proposal.isProved ? kStepsIfProved : kMostSteps;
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
      Model first(view.ast(), view.target, surroundings.errors), second(edited.ast, view.target, edited.errors);
      Machine before(first.sites), after(second.sites);
      const std::optional<Trips> made = rehearse(first, original, scenarioOf(original, size), before, steps);
      if (!made || before.hasRace || !before.hasStored() ||
          !rehearse(second, changed, relaunched(scenarioOf(changed, size)), after, steps))
        continue;
      least = std::min(least.value_or(Likeness::Same), after.hasRace ? Likeness::Different : before.compareWith(after));
      if (least == Likeness::Different)
        return least;
      for (const auto [loop, trips] : *made)
        if (trips >= wanted.lookup(loop))
          wanted.erase(loop);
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
  bool passes = false;
  surroundings.reparse(proposal.fix.edits, [&](const EditedUnit &edited) {
    const Trial trial(view, view.exploration.witnessOf(finding.sites.front()), proposal, surroundings, edited);
    const std::optional<std::pair<double, double>> times = trial.time();
    Finding weighed = finding;
    if (times)
      view.weigh(weighed, times->first, times->second);
    passes = (times ? weighed.speedup >= (proposal.isProved ? kLeastNotedSpeedup : view.thresholds.speedup)
                    : proposal.isProved) &&
             trial.keepsResults();
    if (passes && weighed.severity == finding.severity) {
      finding = std::move(weighed);
      finding.mostSpeedup.reset();
    }
  });
  if (passes)
    std::tie(finding.fix, finding.gridFactor, finding.blockWidth) =
        std::tuple(proposal.fix, proposal.gridFactor, proposal.blockWidth);
  return passes;
}

} // namespace warplint

#include "checks/fix/ResultTrial.h"

#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/CodeToReach.h"
#include "checks/measure/Iterations.h"
#include "checks/warp/explore/WholeRun.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace warplint {
namespace {

using Likeness = Machine::Likeness;
using Data = Machine::Data;

/// The first three are always tried. The others are for loops that those leave too short to tell anything.
constexpr std::array<int64_t, 5> kAwkwardSizes{11, 37, 71, 1201, 20011};
/// Scattered integers come first. As indices or row offsets they make threads race, which rising ones do not.
constexpr std::array<int64_t, 5> kRises{0, 1, 19, 421, 2111};
constexpr size_t kMostLaunches = 12, kMostChangedArguments = 24;
/// For one launch. A fix that has a proof of its own gets one small launch, as a cross-check.
constexpr uint64_t kMostSteps = 3'000'000, kStepsIfProved = 100'000;

bool haveSameArguments(const Scenario &a, const Scenario &b) {
  return llvm::equal(a.arguments, b.arguments, [](const Argument &x, const Argument &y) {
    return std::tie(x.name, x.number, x.isNull) == std::tie(y.name, y.number, y.isNull);
  });
}

/// The trial of one instance.
class Comparison {
public:
  Comparison(const KernelView &view, const Observations &witness, const Proposal &proposal,
             const Surroundings &surroundings, const EditedKernels &edited, const FunctionDecl &kernel,
             const FunctionDecl &counterpart)
      : view(view), witness(witness), proposal(proposal), surroundings(surroundings), edited(edited),
        original(witness.entry->language->entryOf(kernel)), changed(witness.entry->language->entryOf(counterpart)),
        toReach(kernel) {}

  std::optional<Objection> run(llvm::ArrayRef<const Launch *> launches, size_t &launchesLeft) {
    if (!proposal.isProved)
      listWanted();
    std::vector<Scenario> tried;
    for (const Launch *launch : launches) {
      Scenario scenario = scenariosOf(launch, kAwkwardSizes[1]).first;
      if (llvm::any_of(tried, [&](const Scenario &other) {
            return other.block == scenario.block && other.grid == scenario.grid && haveSameArguments(other, scenario);
          }))
        continue;
      tried.push_back(std::move(scenario));
      if (launchesLeft == 0)
        return proposal.isProved ? std::nullopt : std::optional(Objection::TooManyVariants);
      --launchesLeft;
      const std::optional<Input> sound = trySizes(launch);
      if (sound && !proposal.isProved)
        tryOtherInputs(*sound);
      if (differs)
        return Objection::ChangesResults;
      if (!sound && !proposal.isProved)
        return Objection::Untried;
    }
    return wanted.empty() ? std::nullopt : std::optional(Objection::Unreached);
  }

private:
  struct Input {
    /// Of the original and of the edited kernel.
    std::pair<Scenario, Scenario> scenarios;
    Data data;
  };

  LaunchChange smallChange() const {
    // An iteration that needs one a multiple of this earlier gets the same block, so it is a number that code seldom
    // has.
    constexpr int64_t kFewMore = 7;
    LaunchChange change = proposal.launch;
    for (int64_t &factor : change.gridFactors)
      factor = proposal.suitsAnyGrid ? std::min(factor, kFewMore) : factor;
    return change;
  }

  void listWanted() {
    for (const Stmt *code : toReach.code)
      wanted[code] = 1;
    if (original.function != witness.entry->function)
      return;
    // A loop must go round again for some thread of the edited kernel, or the trial could not fail.
    for (const auto &[site, loop] : witness.branches)
      if (loop.mostTrips > 1)
        wanted[view.site(site).stmt] = std::min<int64_t>(
            loop.mostTrips, loop.from.hasGridSize() || loop.from.followsThread() || !proposal.sharesLoops
                                ? 2
                                : proposal.sharersUnder(smallChange()) + 1);
  }

  std::pair<Scenario, Scenario> scenariosOf(const Launch *launch, int64_t size) const {
    const std::optional<Launch> relaunch = edited.launchOf(*changed.function, launch);
    const std::vector<Overlap> overlaps =
        launch ? overlapsIn(*launch, *original.function, surroundings) : std::vector<Overlap>();
    const auto sample = [&](const KernelEntry &entry, const Launch *own) {
      Scenario scenario =
          shrink(Sampler(entry, own, view.hints, std::nullopt).sample(0, witness.scenario.block, {}), size);
      // The machine knows a buffer by its name.
      const auto argumentOf = [&](const Buffer &buffer) {
        return llvm::find_if(scenario.arguments, [&](const Argument &argument) {
          return original.inputs[argument.parameter].variable == buffer.root && argument.offset == buffer.offset;
        });
      };
      for (const Overlap &overlap : overlaps)
        if (overlap.isExact &&
            !llvm::is_contained({argumentOf(overlap.first), argumentOf(overlap.second)}, scenario.arguments.end()))
          argumentOf(overlap.second)->name = argumentOf(overlap.first)->name;
      return scenario;
    };
    return {sample(original, launch), sample(changed, relaunch ? &*relaunch : launch)};
  }

  /// Returns whether the run counts.
  bool runBoth(const Input &input, bool *readsIntegers = nullptr) {
    const uint64_t steps = proposal.isProved ? kStepsIfProved : kMostSteps;
    auto [launch, relaunch] = input.scenarios;
    relaunch.grid[0] = launch.grid[0] *= proposal.launch.gridDivisor;
    smallChange().applyTo(relaunch.grid, relaunch.block);
    Model first(view.ast(), view.target, surroundings.errors), second(edited.unit.ast, view.target, edited.unit.errors);
    Machine before(first.sites, input.data), after(second.sites, input.data);
    after.twin = &before;
    const std::optional<Coverage> made = runWhole(first, original, launch, before, steps);
    if (readsIntegers)
      *readsIntegers = before.hasReadIntegers;
    if (!made || before.hasRace)
      return false;
    const bool isWhole = runWhole(second, changed, relaunch, after, steps).has_value();
    differs |= after.isUnsure || after.hasStrayed || after.hasRace ||
               (isWhole && before.compareWith(after) < (proposal.fix.isSafe ? Likeness::Same : Likeness::Rounded));
    if (!isWhole || !before.hasStored())
      return false;
    for (const auto [code, count] : *made)
      if (count >= wanted.lookup(code))
        wanted.erase(code);
    return true;
  }

  bool wantsLongerLoops() const {
    return llvm::any_of(llvm::make_second_range(wanted), [](int64_t count) { return count > 1; });
  }

  /// Gives one of the inputs that counted.
  std::optional<Input> trySizes(const Launch *launch) {
    std::optional<Input> sound;
    std::optional<Scenario> previous;
    for (const int64_t size :
         llvm::ArrayRef(kAwkwardSizes).slice(proposal.isProved ? 1 : 0, proposal.isProved ? 1 : kAwkwardSizes.size())) {
      if (differs || (size > kAwkwardSizes[2] && sound && !wantsLongerLoops()))
        break;
      Input input{scenariosOf(launch, size), {.special = toReach.numbers}};
      if (previous && haveSameArguments(*previous, input.scenarios.first))
        continue;
      previous = input.scenarios.first;
      for (const int64_t rise : llvm::ArrayRef(kRises).take_front(proposal.isProved ? 1 : kRises.size())) {
        input.data.rise = rise;
        bool readsIntegers = false;
        const bool counts = runBoth(input, &readsIntegers);
        if (counts && (!sound || (size <= kAwkwardSizes[1] && rise == 0)))
          sound = input;
        if (differs || !readsIntegers || (counts && !wantsLongerLoops()))
          break;
      }
    }
    return sound;
  }

  void tryOtherInputs(Input input) {
    using enum Data::Kind;
    for (const Data::Kind kind : {Mixed, Negative, Zero, Large, Small, Mixed, Mixed}) {
      if (differs || (input.data.seed > 0 && wanted.empty()))
        return;
      input.data.kind = kind;
      ++input.data.seed;
      runBoth(input);
    }
    // A flag, a mode or an optional buffer may turn code off under every launch that is known.
    size_t triesLeft = kMostChangedArguments;
    input.data.kind = Usual;
    std::vector<double> numbers{0, 1};
    llvm::append_range(numbers, toReach.numbers);
    for (const double number : numbers)
      for (size_t index = 0;
           index < std::min(input.scenarios.first.arguments.size(), input.scenarios.second.arguments.size()); ++index) {
        Input other = input;
        for (Argument *argument : {&other.scenarios.first.arguments[index], &other.scenarios.second.arguments[index]})
          if (argument->type->isPointerType())
            argument->isNull = number == 0 ? !argument->isNull : argument->isNull;
          else
            argument->number = convert(fromReal(number), kDouble,
                                       scalarTypeOf(input.scenarios.first.arguments[index].type, view.ast()));
        if (haveSameArguments(other.scenarios.first, input.scenarios.first))
          continue;
        if (differs || wanted.empty() || triesLeft-- == 0)
          return;
        runBoth(other);
      }
  }

  const KernelView &view;
  const Observations &witness;
  const Proposal &proposal;
  const Surroundings &surroundings;
  const EditedKernels &edited;
  const KernelEntry original, changed;
  const CodeToReach toReach;
  Coverage wanted;
  bool differs = false;
};

} // namespace

std::optional<Objection> tryResults(const KernelView &view, const Observations &witness, const Proposal &proposal,
                                    const Surroundings &surroundings, const EditedKernels &edited) {
  if (proposal.movesItems)
    return std::nullopt;
  llvm::MapVector<const FunctionDecl *, std::vector<const Launch *>> instances;
  for (const Variant &variant : surroundings.variantsThatRun(*witness.entry->function))
    instances[variant.kernel].push_back(variant.launch);
  size_t launchesLeft = proposal.isProved ? kMostLaunches / 2 : kMostLaunches;
  for (const auto &[kernel, launches] : instances) {
    const FunctionDecl *counterpart = kernel->getBody() ? edited.counterpartOf(*kernel) : nullptr;
    if (!counterpart)
      return Objection::Untried;
    if (const std::optional<Objection> objection =
            Comparison(view, witness, proposal, surroundings, edited, *kernel, *counterpart)
                .run(launches, launchesLeft))
      return objection;
  }
  return std::nullopt;
}

} // namespace warplint

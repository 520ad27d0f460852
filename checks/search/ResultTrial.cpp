#include "checks/search/ResultTrial.h"

#include "checks/ast/Types.h"
#include "checks/verify/Variations.h"
#include "checks/verify/lower/Entries.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace warplint {
namespace {

using verify::Input;
using Slot = verify::Interface::Slot;
using Kind = verify::Outcome::Kind;

/// The first three are always tried. The others are for loops that those leave too short to tell anything.
constexpr std::array<int64_t, 6> kAwkwardSizes{37, 11, 71, 601, 4001, 20011};
/// For a kernel whose items may be as many as the product of its sizes.
constexpr int64_t kTinySize = 2;
constexpr size_t kMostLaunches = 12;
/// For one run, and for all. A proved fix gets one small run, as a cross-check.
constexpr int64_t kSteps = 20'000'000, kStepsIfProved = 3'000'000, kAllSteps = 80'000'000;
/// Past this, only data that may reach an arm is tried.
constexpr int64_t kStepsForOtherData = 20'000'000;

bool haveSameArguments(const Scenario &a, const Scenario &b) {
  return llvm::equal(a.arguments, b.arguments, [](const Argument &x, const Argument &y) {
    return std::tie(x.name, x.number, x.isNull) == std::tie(y.name, y.number, y.isNull);
  });
}

/// A few blocks, and for each large size a small one from `least` on, in the same order.
Scenario shrink(Scenario scenario, int64_t least) {
  constexpr int64_t kLargestKept = 32;
  const int64_t apart = least == kTinySize ? 1 : 6;
  const auto isSize = [&](const Argument &argument) {
    return argument.type->isIntegerType() && !argument.type->isEnumeralType() &&
           argument.number > std::min(kLargestKept, least);
  };
  std::set<int64_t> sizes;
  for (const Argument &argument : llvm::make_filter_range(scenario.arguments, isSize))
    sizes.insert(argument.number);
  for (Argument &argument : llvm::make_filter_range(scenario.arguments, isSize))
    argument.number = least + apart * std::distance(sizes.begin(), sizes.find(argument.number));
  scenario.grid = {std::min<int64_t>(scenario.grid[0], 2),
                   std::min<int64_t>(scenario.grid[1], scenario.isGridGiven ? 2 : 1), 1};
  return scenario;
}

/// The blocks along x that give each item a thread, however the sizes make up their count. Unset if that is too many.
std::optional<int64_t> blocksForAllItems(const Scenario &scenario) {
  constexpr double kMostThreads = 1 << 14;
  double product = 1, square = 1;
  for (const Argument &argument : scenario.arguments)
    if (const auto size = static_cast<double>(argument.number); argument.type->isIntegerType() && size > 1) {
      product *= size;
      square = std::max(square, size * size);
    }
  const double items = std::max(product, square);
  return items > kMostThreads ? std::nullopt
                              : std::optional(llvm::divideCeilSigned(std::llround(items), scenario.block[0]));
}

/// The least multiple of the grid that the plan maps to a whole number of blocks, with no thread added.
Shape exactShapeFor(const Plan &plan, Shape shape) {
  constexpr int64_t kMostBlocks = 1024;
  for (const unsigned axis : llvm::seq(3U)) {
    const int64_t least = plan.movesItems ? shape.grid[axis] : 1;
    const auto blocksFor = [&](int64_t blocks) {
      Shape own = shape;
      own.grid[axis] = blocks;
      return plan.shapeOf(own).grid[axis];
    };
    for (int64_t blocks = 1; blocks <= kMostBlocks &&
                             blocksFor(shape.grid[axis]) * kMostBlocks != blocksFor(shape.grid[axis] * kMostBlocks);
         ++blocks)
      if (blocks >= least && blocksFor(blocks) * kMostBlocks == blocksFor(blocks * kMostBlocks))
        shape.grid[axis] = blocks;
  }
  return shape;
}

/// The trial of one instance.
class InstanceTrial {
public:
  InstanceTrial(const KernelView &view, const Observations &witness, const Plan &plan, const Surroundings &surroundings,
                const EditedKernels &edited, std::array<const FunctionDecl *, 2> kernels, verify::Interface &interface)
      : view(view), witness(witness), plan(plan), surroundings(surroundings), edited(edited),
        entries{witness.entry->language->entryOf(*kernels[0]), witness.entry->language->entryOf(*kernels[1])},
        interface(interface), runs(interface, kAllSteps), steps(plan.isProved ? kStepsIfProved : kSteps) {}

  std::optional<Refusal> run(llvm::ArrayRef<const Launch *> launches, size_t &launchesLeft) {
    std::vector<Scenario> tried;
    for (const Launch *launch : launches) {
      Scenario scenario = scenarioOf(verify::kOld, launch, kAwkwardSizes.front());
      if (llvm::any_of(tried, [&](const Scenario &other) {
            return other.block == scenario.block && other.grid == scenario.grid && haveSameArguments(other, scenario);
          }))
        continue;
      tried.push_back(std::move(scenario));
      if (launchesLeft == 0)
        return plan.isProved ? std::nullopt : std::optional(Refusal::TooManyVariants);
      --launchesLeft;
      const bool isTried = tryLaunch(launch);
      if (runs.hasDifference())
        return Refusal::ChangesResults;
      if (!plan.isProved && (!isTried || runs.hasDoubt() || runs.referee.isSpent()))
        return Refusal::Untried;
    }
    return plan.isProved || llvm::none_of(runs.coverage.goals(), [&](const auto &goal) { return isOpen(goal); })
               ? std::nullopt
               : std::optional(Refusal::Unreached);
  }

private:
  Scenario scenarioOf(verify::Side side, const Launch *launch, int64_t size) const {
    const std::optional<Launch> relaunch =
        side == verify::kNew ? edited.launchOf(*entries[side].function, launch) : std::nullopt;
    return shrink(Sampler(entries[side], relaunch ? &*relaunch : launch, view.hints, std::nullopt)
                      .sample(0, witness.scenario.block, {}),
                  size);
  }

  std::optional<unsigned> slotAt(const ValueDecl *variable, int64_t offset) const {
    const auto *parameter = dyn_cast_or_null<ParmVarDecl>(variable);
    const auto slot = llvm::find_if(interface.slots, [&](const Slot &each) {
      return parameter && each.holder == parameter->getFunctionScopeIndex() && each.field->offset == offset;
    });
    return slot == interface.slots.end() ? std::nullopt : std::optional<unsigned>(slot - interface.slots.begin());
  }

  std::vector<double> numbersOf(const Scenario &scenario, verify::Side side) const {
    // A global that the host sets is a small number.
    std::vector<double> numbers;
    numbers.reserve(interface.slots.size());
    for (const Slot &slot : interface.slots)
      numbers.push_back(slot.kind == Slot::Kind::Pointer  ? 0
                        : slot.kind == Slot::Kind::Choice ? static_cast<double>(slot.field->choices.back())
                                                          : 5);
    for (const Argument &argument : scenario.arguments)
      if (const std::optional<unsigned> slot =
              slotAt(entries[side].inputs[argument.parameter].variable, argument.offset))
        numbers[*slot] =
            interface.slots[*slot].kind != Slot::Kind::Pointer
                ? toReal(convert(argument.number, scalarTypeOf(argument.type, entries[side].function->getASTContext()),
                                 kDouble))
            : argument.isNull ? Input::kNull
                              : static_cast<double>(argument.number);
    return numbers;
  }

  /// Unset where the edit changes the arguments too, as that of a library's index space does.
  std::optional<Input> inputOf(const Launch *launch, int64_t size) const {
    // An iteration that needs one a multiple of this earlier gets the same block, so it is a number that code seldom
    // has.
    constexpr int64_t kFewMore = 7;
    auto [before, after] = std::array{scenarioOf(verify::kOld, launch, size), scenarioOf(verify::kNew, launch, size)};
    // The old grid must have a thread for each item, where the new one has a loop.
    const std::optional<int64_t> least = plan.movesItems ? blocksForAllItems(before) : 1;
    if (!least)
      return size == kAwkwardSizes.front() ? inputOf(launch, kTinySize) : std::nullopt;
    before.grid[0] = std::max(before.grid[0], *least);
    const Shape old = exactShapeFor(plan, {before.grid, before.block});
    Shape shape = plan.shapeOf(old);
    for (const auto [blocks, fewer] : llvm::zip(shape.grid, old.grid))
      blocks = plan.suitsAnyGrid ? std::min(blocks, kFewMore * fewer) : blocks;
    before.grid = old.grid;
    std::tie(after.grid, after.block) = std::tie(shape.grid, shape.block);
    const int64_t room = kPlainSharedBytes - std::max(interface.programs[0]->routines[1].sharedBytes,
                                                      interface.programs[1]->routines[1].sharedBytes);
    Input input{.numbers = numbersOf(before, verify::kOld),
                .data = {.bound = 8},
                .shapes = {{{before.grid, before.block, std::max<int64_t>(room, 0)},
                            {after.grid, after.block, std::max<int64_t>(room, 0)}}},
                .addedArguments = plan.addedArgumentsOf(old)};
    if (numbersOf(after, verify::kNew) != input.numbers)
      return std::nullopt;
    for (const Overlap &overlap :
         launch ? overlapsIn(*launch, *entries[verify::kOld].function, surroundings.index) : std::vector<Overlap>())
      if (const auto first = slotAt(overlap.first.root, overlap.first.offset),
          second = slotAt(overlap.second.root, overlap.second.offset);
          overlap.isExact && first && second)
        input.aliases[*second] = input.aliases.contains(*first) ? input.aliases[*first] : *first;
    return input;
  }

  /// The sizes here are not the program's, so an arm that larger ones come nearer to may be live.
  bool isOpen(const verify::Coverage::Goal &goal) const {
    const verify::Coverage::Progress &progress = runs.coverage.progressOf(goal);
    return runs.coverage.isOpen(goal) || (runs.coverage.matters(goal) && progress.gaps.size() > 1 && progress.best &&
                                          largest && progress.best->numbers == largest->numbers);
  }

  bool lacksArms() const {
    return !runs.isOver() && llvm::any_of(runs.coverage.goals(), [&](const auto &goal) {
      return runs.coverage.matters(goal) && isOpen(goal);
    });
  }

  /// Returns whether the original was sound on some input.
  bool tryLaunch(const Launch *launch) {
    std::optional<Input> sound;
    for (const auto [index, size] :
         llvm::enumerate(llvm::ArrayRef(kAwkwardSizes).take_front(plan.isProved ? 1 : kAwkwardSizes.size()))) {
      if (index > 2 && sound && !lacksArms())
        break;
      const std::optional<Input> given = inputOf(launch, size);
      if (!given)
        break;
      Input input = *given;
      for (const auto &kinds : verify::kFirstData) {
        std::tie(input.data.reals, input.data.integers) = kinds;
        const verify::Runs::Summary summary = runs.attempt(input, steps);
        if (summary.agrees() && summary.compared > 0) {
          sound = sound ? sound : input;
          largest = index >= 2 && input.numbers != sound->numbers ? input : largest;
        }
        if (summary.kind != Kind::Invalid || plan.isProved)
          break;
      }
    }
    if (sound && !plan.isProved)
      tryOtherInputs(*sound);
    return sound.has_value();
  }

  void tryOtherInputs(const Input &sound) {
    const int64_t enough = runs.referee.spent + kStepsForOtherData;
    for (const Input &input : essentialData(sound, runs))
      attemptData(runs, input, sound, steps);
    for (const Input &input : otherData(sound, runs))
      if (runs.referee.spent < enough || lacksArms())
        attemptData(runs, input, sound, steps / 4);
    // A flag, a mode or an optional buffer may turn code off under every launch that is known.
    for (const verify::Coverage::Goal &goal : runs.coverage.goals()) {
      if (!runs.coverage.matters(goal) || !runs.coverage.progressOf(goal).best)
        continue;
      const verify::Outcomes seen = runs.coverage.progressOf(goal).outcomes;
      std::vector<Input> inputs = seen.isFromData ? dataTowards(goal, runs) : std::vector<Input>();
      // A pointer is far from null.
      if (seen.gap > INT32_MAX ||
          llvm::any_of(interface.slots, [](const Slot &slot) { return slot.kind == Slot::Kind::Choice; }))
        llvm::append_range(inputs, otherChoices(sound, runs));
      for (const auto [slot, number] : llvm::enumerate(sound.numbers))
        if (const std::optional<verify::Value> threshold = runs.coverage.siteOf(goal).threshold;
            threshold && interface.slots[slot].kind == Slot::Kind::Size && llvm::is_contained(seen.operands, number))
          for (const double step : {0, 1, -1})
            inputs.emplace_back(sound).numbers[slot] = threshold->real() + step;
      for (const Input &input : inputs)
        if (!runs.coverage.isSeen(goal))
          runs.attempt(input, steps / 4, [&](const verify::Outcome &outcome) {
            return input.numbers == sound.numbers || outcome.kind == Kind::Agrees || goal.isSeenIn(outcome);
          });
    }
  }

  const KernelView &view;
  const Observations &witness;
  const Plan &plan;
  const Surroundings &surroundings;
  const EditedKernels &edited;
  const std::array<KernelEntry, 2> entries;
  const verify::Interface &interface;
  verify::Runs runs;
  const int64_t steps;
  /// The last input that larger sizes gave.
  std::optional<Input> largest;
};

} // namespace

std::optional<Refusal> tryResults(const KernelView &view, const Observations &witness, const Plan &plan,
                                  const Surroundings &surroundings, const EditedKernels &edited) {
  // What is meant to give other numbers is left to a GPU to compare.
  if (plan.isProved && (plan.assumptions.contains(Assumption::LowerPrecision) ||
                        (plan.movesItems && (plan.hasNewGrid || plan.relaunches.empty()))))
    return std::nullopt;
  llvm::MapVector<const FunctionDecl *, std::vector<const Launch *>> instances;
  for (const Variant &variant : surroundings.variantsThatRun(*witness.entry->function))
    instances[variant.kernel].push_back(variant.launch);
  size_t launchesLeft = plan.isProved ? kMostLaunches / 2 : kMostLaunches;
  for (const auto &[kernel, launches] : instances) {
    const FunctionDecl *counterpart = kernel->getBody() ? edited.counterpartOf(*kernel) : nullptr;
    if (!counterpart)
      return Refusal::Untried;
    if (launchesLeft == 0)
      return plan.isProved ? std::nullopt : std::optional(Refusal::TooManyVariants);
    const verify::Program before = verify::lowerKernel(*kernel, surroundings.errors, view.target),
                          after = verify::lowerKernel(*counterpart, edited.unit.errors, view.target,
                                                      plan.addedParameters());
    // A library's kernel takes what its function captures, which an edit may change.
    if (!before.takesSameAs(after) && plan.isProved)
      continue;
    if (!before.takesSameAs(after))
      return Refusal::Untried;
    verify::Interface interface(before, after);
    if (const std::optional<Refusal> objection =
            InstanceTrial(view, witness, plan, surroundings, edited, {kernel, counterpart}, interface)
                .run(launches, launchesLeft))
      return objection;
  }
  return std::nullopt;
}

} // namespace warplint

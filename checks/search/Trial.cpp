#include "checks/search/Trial.h"

#include "checks/ast/Reach.h"
#include "checks/program/Offload.h"
#include "checks/search/LaunchTrial.h"
#include "checks/search/ResultTrial.h"

namespace warplint {

using namespace clang;

namespace {

/// Unset if the edited kernel was not found.
std::optional<Times> timeEdit(const Trial &trial, const Plan &plan, const EditedKernels &edited) {
  const auto &[view, surroundings, witness, isGridSmall, compared] = trial;
  const FunctionDecl *kernel = edited.counterpartOf(*witness.entry->function);
  if (!kernel)
    return std::nullopt;
  const Scenario moved = relaunched(witness.scenario, plan, view);
  Launch launch = edited.launchOf(*kernel, view.launch).value_or(Launch{});
  launch.counts.reset();
  for (const Argument &added : llvm::drop_begin(moved.arguments, witness.scenario.arguments.size())) {
    launch.arguments.resize(added.parameter + 1);
    launch.arguments.back()[0] = launch.terms.constant(added.number);
  }
  for (const auto &[terms, sizes] : {std::pair{&launch.grid, moved.grid}, {&launch.block, moved.block}})
    for (const auto [term, size] : llvm::zip(*terms, sizes))
      term = plan.relaunches.empty() ? term : launch.terms.constant(size);
  const Exploration exploration({{witness.entry->language->entryOf(*kernel)},
                                 view.launch ? &launch : nullptr,
                                 view.hints,
                                 witness.scenario.block},
                                view.target, edited.unit.errors);
  const Observations &pilot = exploration.plainRuns().front();
  Scenario scenario = isOffload(*kernel) ? pilot.scenario : moved;
  for (const auto [argument, own] : llvm::zip(scenario.arguments, pilot.scenario.arguments))
    argument.type = own.type;
  const double trips = view.recordedTripScale(witness).value_or(1);
  const Cure sharing{.openTrips = trips, .openSharers = static_cast<double>(plan.sharers)};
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

/// What did not compile, or is called through a pointer, may do anything.
bool holdsUnreadCode(const FunctionDecl &kernel, const ParseErrors &errors) {
  const Reach reach(kernel);
  return reach.isOpen || llvm::any_of(reach.functions, [&](const FunctionDecl *function) {
           return errors.damageTo(*function).has_value();
         });
}

} // namespace

bool hasNewError(const ParseErrors &before, const ParseErrors &after) {
  llvm::StringMap<int> counts;
  for (const ParseErrors::Error &error : before.all())
    ++counts[error.message];
  return llvm::any_of(after.all(), [&](const ParseErrors::Error &error) { return --counts[error.message] < 0; });
}

Scenario relaunched(Scenario scenario, const Plan &plan, const KernelView &view) {
  if (!plan.editsLaunch(view.launch ? view.launch->place : Place()))
    return scenario;
  std::vector<int64_t> arguments(view.kernel.getNumParams());
  for (const Argument &argument : scenario.arguments)
    if (argument.parameter < arguments.size())
      arguments[argument.parameter] = argument.number;
  for (const auto [index, value] : llvm::enumerate(plan.addedArgumentsOf({scenario.grid, scenario.block})))
    scenario.arguments.push_back(
        {static_cast<unsigned>(arguments.size() + index), 0, view.ast().UnsignedIntTy, "", value});
  const Shape shape = plan.shapeOf({scenario.grid, scenario.block}, arguments);
  for (const auto [index, before, after] : llvm::zip(scenario.blockIndex, scenario.grid, shape.grid))
    index = static_cast<int64_t>(static_cast<double>(index) / static_cast<double>(before) * static_cast<double>(after));
  std::tie(scenario.grid, scenario.block) = std::tie(shape.grid, shape.block);
  return scenario;
}

std::optional<Refusal> Trial::run(const Plan &plan, llvm::function_ref<bool(const Times &)> isWorthIt) const {
  if (const auto known = compared.find(plan.edits); known != compared.end() && known->second)
    return known->second;
  if (llvm::any_of(surroundings.variantsThatRun(*witness.entry->function),
                   [&](const Variant &variant) { return holdsUnreadCode(*variant.kernel, surroundings.errors); }))
    return Refusal::UnreadCode;
  const auto judge = [&](const EditedKernels &edited) -> std::optional<Refusal> {
    if (hasNewError(surroundings.errors, edited.unit.errors))
      return Refusal::DoesNotCompile;
    if (const Scenario moved = relaunched(witness.scenario, plan, view);
        moved.threads() > kMaxBlockThreads || moved.blocks() < 1)
      return Refusal::LaunchLimit;
    const std::optional<Times> times = timeEdit(*this, plan, edited);
    if (!times || !isWorthIt(*times))
      return times ? Refusal::NotFaster : Refusal::Untried;
    const auto [verdict, isNew] = compared.try_emplace(plan.edits);
    std::optional<Refusal> &refusal = verdict->second;
    if (isNew)
      refusal = tryLaunches(*witness.entry->function, plan, surroundings, edited);
    if (isNew && !refusal)
      refusal = tryResults(view, witness, plan, surroundings, edited);
    // Instances have their bodies only now.
    return refusal = hasNewError(surroundings.errors, edited.unit.errors) ? Refusal::DoesNotCompile : refusal;
  };
  std::optional<Refusal> refusal = Refusal::DoesNotCompile;
  surroundings.reparse(plan.edits,
                       [&](ParsedUnit &unit) { refusal = judge(EditedKernels(unit, plan.addedParameters() > 0)); });
  return refusal;
}

} // namespace warplint

#include "checks/fix/Trial.h"

#include "checks/ast/Reach.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/LaunchTrial.h"
#include "checks/fix/ResultTrial.h"
#include "checks/program/Offload.h"
#include "checks/resources/ResourceChecks.h"

namespace warplint {

using namespace clang;

namespace {

/// Unset if the edited kernel was not found. `isGridSmall` takes a grid whose size
/// comes at run time to be the sampled one, provided that the edit costs little in a grid that fills the GPU.
std::optional<Times> timeEdit(const KernelView &view, const Observations &witness, const Proposal &proposal,
                              const EditedKernels &edited, bool isGridSmall) {
  const FunctionDecl *kernel = edited.counterpartOf(*witness.entry->function);
  if (!kernel)
    return std::nullopt;
  Launch launch = edited.launchOf(*kernel, view.launch).value_or(Launch{});
  for (const auto [size, factor] : llvm::zip(launch.grid, proposal.launch.gridFactors))
    size = launch.terms.binary(Op::Mul, size, launch.terms.constant(factor), kLong);
  if (const int64_t divisor = proposal.launch.gridDivisor; !launch.grid.empty() && divisor != 1)
    launch.grid[0] = launch.terms.binary(
        Op::Div, launch.terms.binary(Op::Add, launch.grid[0], launch.terms.constant(divisor - 1), kLong),
        launch.terms.constant(divisor), kLong);
  launch.counts.reset();
  if (!launch.block.empty() && proposal.launch.blockWidth != 0)
    launch.block[0] = launch.terms.constant(proposal.launch.blockWidth);
  if (!launch.block.empty() && proposal.launch.swapsBlockAxes)
    std::swap(launch.block[0], launch.block[1]);
  const Exploration exploration({{witness.entry->language->entryOf(*kernel)},
                                 view.launch ? &launch : nullptr,
                                 view.hints,
                                 witness.scenario.block},
                                view.target, edited.unit.errors);
  const Observations &pilot = exploration.plainRuns().front();
  Scenario scenario = isOffload(*kernel) ? pilot.scenario : witness.scenario;
  proposal.launch.applyTo(scenario.grid, scenario.block);
  for (const auto [argument, own] : llvm::zip(scenario.arguments, pilot.scenario.arguments))
    argument.type = own.type;
  const double trips = view.recordedTripScale(witness).value_or(1);
  const Cure sharing{.openTrips = trips,
                     .openSharers =
                         proposal.sharesLoops ? static_cast<double>(proposal.sharersUnder(proposal.launch)) : 1};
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

bool hasNewError(const ParseErrors &before, const ParseErrors &after) {
  llvm::StringMap<int> counts;
  for (const ParseErrors::Error &error : before.all())
    ++counts[error.message];
  return llvm::any_of(after.all(), [&](const ParseErrors::Error &error) { return --counts[error.message] < 0; });
}

/// Gives `finding` the edit's gain.
std::optional<Objection> tryEdited(const KernelView &view, const Observations &witness, const Proposal &proposal,
                                   const Surroundings &surroundings, const EditedKernels &edited, Finding &finding) {
  const std::optional<Times> times =
      timeEdit(view, witness, proposal, edited, /*isGridSmall=*/finding.cause == Cause::FewThreads);
  if (hasNewError(surroundings.errors, edited.unit.errors))
    return Objection::DoesNotCompile;
  if (!times)
    return Objection::Untried;
  view.weigh(finding, *times);
  if (finding.speedup < (proposal.isProved ? kLeastNotedSpeedup : view.thresholds.speedup))
    return Objection::NotFaster;
  std::optional<Objection> objection = tryLaunches(*witness.entry->function, proposal, surroundings, edited);
  objection = objection ? objection : tryResults(view, witness, proposal, surroundings, edited);
  // Other instances have their bodies only now.
  return !objection && hasNewError(surroundings.errors, edited.unit.errors) ? Objection::DoesNotCompile : objection;
}

} // namespace

bool tryProposal(const KernelView &view, const Proposal &proposal, const Surroundings &surroundings, Finding &finding) {
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());
  // The edit is timed at the size that the finding was.
  std::optional<Observations> grown =
      finding.cause == Cause::SmallGrid || finding.cause == Cause::FewWarps ? growWork(view, witness) : std::nullopt;
  // The counts are of the original's statements, so both sides do without.
  if (witness.isOnOwnData)
    grown = view.exploration.runAgain(witness, witness.scenario);
  const std::vector<Variant> variants = surroundings.variantsThatRun(*witness.entry->function);
  const bool isRead = llvm::none_of(
      variants, [&](const Variant &variant) { return holdsUnreadCode(*variant.kernel, surroundings.errors); });
  std::optional<Objection> objection = isRead ? Objection::DoesNotCompile : Objection::UnreadCode;
  Finding weighed = finding;
  if (isRead)
    surroundings.reparse(proposal.fix.edits, [&](ParsedUnit &unit) {
      objection = tryEdited(view, grown ? *grown : witness, proposal, surroundings, EditedKernels(unit), weighed);
    });
  if (objection) {
    // The first edit that is proposed is the best cure.
    if (finding.refusedFix.empty())
      finding.refusedFix =
          (StringRef(proposal.fix.description).split(", which").first + ": " + messageOf(*objection)).str();
    return false;
  }
  // The edit's own gain is the better figure, unless it would tell another story than the severity.
  if ((weighed.speedup >= view.thresholds.speedup) == (finding.severity == Severity::Warning)) {
    finding = std::move(weighed);
    finding.mostSpeedup.reset();
  }
  std::tie(finding.fix, finding.launchOfFix) = std::pair(proposal.fix, proposal.launch);
  finding.fix->kernels = kernelsEditedBy(proposal.fix, view, surroundings);
  return true;
}

} // namespace warplint

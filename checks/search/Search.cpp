#include "checks/search/Search.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/program/Offload.h"
#include "checks/recipes/Recipes.h"
#include "checks/resources/ResourceChecks.h"

namespace warplint {
namespace {

using namespace clang;

bool suits(const Recipe &recipe, const Planner &planner) {
  const bool isCuda = !isOffload(planner.kernel) && planner.run.entry->language == &cudaLanguage();
  if (recipe.kind != Recipe::Kind::Any && (recipe.kind == Recipe::Kind::Offload) != isOffload(planner.kernel))
    return false;
  if (!planner.finding)
    return isCuda && recipe.needsNoFinding;
  return (isCuda || recipe.kind != Recipe::Kind::Cuda) && llvm::any_of(recipe.cures, [&](const auto &cure) {
           return cure.first == planner.finding->check &&
                  (cure.second == Cause::None || cure.second == planner.finding->cause);
         });
}

/// An edit must suit every instance and launch, and each has to be read for that.
bool hasTooManyVariants(const Planner &planner) {
  constexpr size_t kMostVariants = 256;
  const UnitIndex &index = planner.surroundings.index;
  size_t variants = 0;
  for (const FunctionDecl *other : index.kernels())
    if (other->getLocation() == planner.kernel.getLocation() && !isOffload(*other))
      variants += std::max<size_t>(index.callersOf(*other).size(), 1);
  return variants > kMostVariants;
}

void makePlans(Planner &planner) {
  if (hasTooManyVariants(planner)) {
    planner.refusal = messageOf(Refusal::TooManyVariants);
    return;
  }
  for (const Recipe &recipe : allRecipes())
    if (suits(recipe, planner))
      recipe.make(planner);
}

/// The run to time an edit against, where that is not the witness itself.
std::optional<Observations> runToTime(const Planner &planner) {
  // The counts are of the original's statements, so both sides do without.
  if (planner.run.isOnOwnData)
    return planner.view.exploration.runAgain(planner.run, planner.run.scenario);
  // The edit is timed at the size that the finding was.
  return planner.finding && llvm::is_contained({Cause::SmallGrid, Cause::FewWarps}, planner.finding->cause)
             ? growWork(planner.view, planner.run)
             : std::nullopt;
}

/// One thread's total of floats is often a program's result, which should not change in its last digits.
bool isLoneTotal(const Observations &run) {
  const Scenario &scenario = run.scenario;
  return !scenario.blockSampled && !scenario.gridSampled && scenario.blocks() * scenario.threads() == 1;
}

} // namespace

bool spendTrial(size_t &trialsLeft, Finding &finding) {
  if (trialsLeft == 0) {
    finding.refusedFix = "its file has had its share of trials; --diff, --fix and --thorough try every fix";
    finding.isFixUntried = true;
    return false;
  }
  --trialsLeft;
  return true;
}

Fix fixOf(const Plan &plan, const KernelView &view, const Surroundings &surroundings) {
  const auto nameOf = [](const FunctionDecl &kernel) { return StringRef(kernelNameOf(kernel)).split('<').first.str(); };
  std::set<std::string> names{nameOf(view.kernel)};
  for (const Reach reach(view.kernel); const FunctionDecl *function : reach.functions) {
    const Place first = placeOf(function->getBeginLoc(), view.ast()), last = placeOf(function->getEndLoc(), view.ast());
    if (llvm::any_of(plan.edits, [&](const Edit &edit) { return first <= edit.place && edit.place <= last; }))
      for (const Variant &variant : surroundings.variantsThatRun(*function))
        names.insert(nameOf(*variant.kernel));
  }
  Fix fix = plan.toFix();
  fix.kernels.assign(names.begin(), names.end());
  return fix;
}

const Plan *Search::offerFix(const KernelView &view, const Surroundings &surroundings, Diagnosis &finding) {
  // A later plan is likely to be the larger edit, so it must gain this much more.
  constexpr double kClearlyBetter = 1.15, kSlower = 0.95;
  constexpr size_t kMostSearches = 3;
  if (finding.severity != Severity::Warning && finding.check != CheckId::DoublePrecision)
    return nullptr;
  Outcome &outcome = outcomes[{finding.check, finding.place}];
  Planner planner(view, surroundings, &finding);
  // One edit must serve every launch and instance, so later ones only weigh it. After a few, they do not even that.
  const bool isKnown = outcome.plan.has_value(), isOver = ++outcome.searches > kMostSearches;
  if (isKnown && !isOver)
    planner.plans = {*outcome.plan};
  if (!isKnown && !isOver)
    makePlans(planner);
  if (!planner.plans.empty() && (trialsLeft > 0 || !isKnown) && !spendTrial(trialsLeft, finding))
    return nullptr;

  const std::optional<Observations> run = planner.plans.empty() ? std::nullopt : runToTime(planner);
  const Trial trial{view, surroundings, run ? *run : planner.run, finding.cause == Cause::FewThreads, compared};
  std::optional<Finding> best;
  std::string refusal;
  for (const Plan &plan : planner.plans) {
    if (best && isLoneTotal(planner.run) && plan.assumptions.contains(Assumption::OrderOfSums) &&
        outcome.plan->assumptions.contains(Assumption::ElementIsOwn))
      continue;
    Finding weighed = finding;
    const std::optional<Refusal> why = trial.run(plan, [&](const Times &times) {
      view.weigh(weighed, times);
      return isKnown ? times.before >= kSlower * times.after
                     : weighed.speedup >= (best            ? kClearlyBetter * *best->speedup
                                           : plan.isProved ? kLeastNotedSpeedup
                                                           : view.thresholds.speedup);
    });
    if (!why)
      std::tie(best, outcome.plan) = std::tie(weighed, plan);
    else if (refusal.empty() && (why != Refusal::NotFaster || planner.refusal.empty()))
      refusal = plan.action + ": " + messageOf(*why).str();
  }
  if (!isOver)
    outcome.refusal = refusal.empty() ? planner.refusal : refusal;
  if (!best && !(isOver && isKnown)) {
    finding.refusedFix = outcome.refusal;
    return nullptr;
  }
  // The edit's own gain is the better figure, unless it would tell another story than the severity.
  if (best && (best->speedup >= view.thresholds.speedup) == (finding.severity == Severity::Warning)) {
    static_cast<Finding &>(finding) = std::move(*best);
    finding.mostSpeedup.reset();
  }
  finding.fix = fixOf(*outcome.plan, view, surroundings);
  return &*outcome.plan;
}

Search::Shortlist Search::shortlist(const KernelView &view, const Surroundings &surroundings,
                                    llvm::ArrayRef<Diagnosis> findings, bool allowsUnsafe) {
  constexpr size_t kMostPlans = 14;
  // The model knows nothing of some plans, so only those that it finds clearly slower are left out.
  constexpr double kClearlySlower = 0.3;
  std::multimap<double, std::pair<const Recipe *, Plan>, std::greater<>> byGain;
  std::set<std::vector<Edit>> seen;
  Shortlist list;
  auto leads = llvm::to_vector(llvm::make_pointer_range(findings));
  leads.push_back(nullptr);
  for (const Diagnosis *finding : leads) {
    Planner planner(view, surroundings, finding);
    if (hasTooManyVariants(planner))
      return {.whyEmpty = messageOf(Refusal::TooManyVariants).str()};
    const std::optional<Observations> run = runToTime(planner);
    const Trial trial{view, surroundings, run ? *run : planner.run, false, compared};
    for (const Recipe &recipe :
         llvm::make_filter_range(allRecipes(), [&](const Recipe &own) { return suits(own, planner); })) {
      recipe.make(planner);
      for (Plan &plan : std::exchange(planner.plans, {})) {
        if (!allowsUnsafe && !plan.assumptions.empty())
          list.whyEmpty = "its edits need --unsafe-fixes";
        if ((!allowsUnsafe && !plan.assumptions.empty()) || !seen.insert(plan.edits).second)
          continue;
        double gain = 0;
        const std::optional<Refusal> why =
            trial.run(plan, [&](const Times &times) { return (gain = times.before / times.after) >= kClearlySlower; });
        if (!why)
          byGain.emplace(gain, std::pair(&recipe, std::move(plan)));
        else if (list.whyEmpty.empty())
          list.whyEmpty = plan.action + ": " + messageOf(*why).str();
      }
    }
    list.whyEmpty = list.whyEmpty.empty() ? planner.refusal : list.whyEmpty;
  }
  std::map<const Recipe *, size_t> taken;
  for (auto &[recipe, plan] : llvm::make_second_range(byGain))
    if (list.plans.size() < kMostPlans && taken[recipe]++ < recipe->mostTimed)
      list.plans.push_back(std::move(plan));
  return list;
}

} // namespace warplint

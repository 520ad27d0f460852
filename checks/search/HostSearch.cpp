#include "checks/search/HostSearch.h"

#include "checks/ast/Source.h"
#include "checks/recipes/HostRecipes.h"
#include "checks/search/Search.h"
#include "checks/verify/pairs/Pairs.h"

namespace warplint {
namespace {

using namespace clang;
using Results = Comparison::Results;

void requireTrial(const Plan &plan, const FunctionDecl &entry, ParsedUnit &unit, const Target &target,
                  const Surroundings &surroundings) {
  std::optional<Results> results;
  surroundings.reparse(plan.edits, [&](ParsedUnit &edited) {
    if (!hasNewError(unit.errors, edited.errors))
      results = verify::compareEntry(unit, edited, target, displayName(entry), /*wantsOnlyWitnesses=*/plan.isProved);
  });
  require(results.has_value(), Refusal::DoesNotCompile);
  require(results != Results::Different, Refusal::ChangesResults);
  require(results != Results::Unknown || plan.isProved, Refusal::Untried);
}

/// Two fixes that bear on one of these have not been tried together.
std::vector<std::string> namesFor(const HostDiagnosis &finding) {
  std::set<std::string> names{displayName(*finding.program->entry)};
  for (const Program::Step *step : finding.steps)
    if (step->kind == Program::Step::Kind::Launch)
      names.insert(displayName(*step->call->getDirectCallee()));
  return {names.begin(), names.end()};
}

void offerFix(HostDiagnosis &finding, ParsedUnit &unit, const Target &target, const Surroundings &surroundings,
              size_t &trialsLeft) {
  for (const HostRecipe &recipe : recipesFor(finding))
    try {
      const Plan plan = HostDraft::make(*finding.program, surroundings, recipe.action, recipe.steps);
      if (!spendTrial(trialsLeft, finding))
        return;
      requireTrial(plan, *finding.program->entry, unit, target, surroundings);
      finding.fix = plan.toFix();
      finding.fix->kernels = namesFor(finding);
      finding.refusedFix.clear();
      return;
    } catch (const Refusal why) {
      finding.refusedFix = recipe.action + ": " + messageOf(why).str();
    }
}

} // namespace

void offerHostFixes(llvm::MutableArrayRef<HostDiagnosis> findings, ParsedUnit &unit, const Target &target,
                    const Surroundings &surroundings, size_t &trialsLeft) {
  for (HostDiagnosis &finding : findings)
    if (finding.severity == Severity::Warning)
      offerFix(finding, unit, target, surroundings, trialsLeft);
  // A helper's launches are also found in the programs of its callers.
  for (HostDiagnosis &finding : findings)
    for (const HostDiagnosis &other : findings)
      if (!finding.fix && other.fix && finding.severity == Severity::Warning &&
          std::tie(finding.check, finding.place, finding.also) == std::tie(other.check, other.place, other.also))
        std::tie(finding.fix, finding.refusedFix) = std::tie(other.fix, other.refusedFix);
}

} // namespace warplint

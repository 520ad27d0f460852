#include "checks/recipes/HostRecipes.h"

#include "checks/transform/HostSteps.h"

namespace warplint {

using namespace steps;

std::vector<HostRecipe> recipesFor(const HostDiagnosis &finding) {
  const auto hoisting = [&](bool keepsWaits) {
    return [&finding, keepsWaits](HostDraft &draft) { hoist(draft, *finding.loop, finding.steps, keepsWaits); };
  };
  switch (finding.steps.empty() ? Cause::None : finding.cause) {
  case Cause::Synchronisation: return {{"wait once, after the loop", hoisting(false)}};
  case Cause::Allocation:
    return {{"allocate once, ahead of the loop", hoisting(false)},
            {"allocate once, and wait where the memory was freed", hoisting(true)}};
  case Cause::Temporary:
  case Cause::Chain: return {{"do the steps in one kernel", [&](HostDraft &draft) { fuse(draft, finding.steps); }}};
  case Cause::LaunchPerRow:
    return {{"launch for all rows at once",
             [&](HostDraft &draft) { fuseRounds(draft, *finding.loop, *finding.steps.front()); }}};
  default: return {};
  }
}

} // namespace warplint

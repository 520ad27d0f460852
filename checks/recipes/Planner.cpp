#include "checks/recipes/Planner.h"

#include "checks/ast/Reach.h"

namespace warplint {

using namespace clang;

Planner::Planner(const KernelView &view, const Surroundings &surroundings, const Diagnosis *finding)
    : view(view), surroundings(surroundings), finding(finding),
      run(finding ? view.exploration.witnessOf(finding->sites.front()) : view.exploration.plainRuns().front()),
      kernel(*run.entry->function) {}

const Original &Planner::originalOf(const FunctionDecl &function) {
  return originals.try_emplace(&function, function, view, surroundings).first->second;
}

void Planner::planIn(const FunctionDecl &function, const llvm::Twine &action, llvm::function_ref<void(Draft &)> steps) {
  try {
    Plan plan = Draft::make(originalOf(function), action, steps);
    if (llvm::none_of(plans, [&](const Plan &other) { return other.edits == plan.edits; }))
      plans.push_back(std::move(plan));
  } catch (const Refusal why) {
    if (refusal.empty() && why != Refusal::OtherForm && why != Refusal::AlreadyMade)
      refusal = (action + ": " + messageOf(why)).str();
  }
}

const FunctionDecl &Planner::functionAt(SiteId site) const {
  for (const Reach reach(kernel); const FunctionDecl *function : llvm::reverse(reach.functions))
    if (holds(function->getBody(), *view.site(site).stmt))
      return *function;
  return kernel;
}

const VarDecl *Planner::variableAtFault() const {
  const auto access = finding ? run.accesses.find(finding->sites.front()) : run.accesses.end();
  return access == run.accesses.end() ? nullptr : view.region(access->second.region).variable;
}

bool Planner::isParallel(const ForStmt &loop, Sharers sharers) {
  Forms forms(view.ast());
  const auto read = ParallelLoop::read(loop, originalOf(kernel).overlapsOf(kernel), forms, sharers);
  return std::holds_alternative<ParallelLoop>(read) && std::get<ParallelLoop>(read).carried == Carried::Nothing;
}

} // namespace warplint

// What a recipe is given, and where it puts its plans.
#pragma once

#include "checks/transform/Steps.h"

namespace warplint {

class Planner {
public:
  /// `finding` is null where any plan is wanted that may make the kernel faster.
  Planner(const KernelView &view, const Surroundings &surroundings, const Diagnosis *finding);

  /// Adds a plan that edits the kernel, unless a step refuses.
  void plan(const llvm::Twine &action, llvm::function_ref<void(Draft &)> steps) { planIn(kernel, action, steps); }
  void planIn(const clang::FunctionDecl &function, const llvm::Twine &action, llvm::function_ref<void(Draft &)> steps);

  /// The kernel, or the helper that a site is in.
  const clang::FunctionDecl &functionAt(SiteId site) const;
  /// The variable that the finding's first access goes to; null if there is none.
  const clang::VarDecl *variableAtFault() const;
  bool isParallel(const clang::ForStmt &loop, Sharers sharers = Sharers::Any);

  const KernelView &view;
  const Surroundings &surroundings;
  const Diagnosis *const finding;
  const Observations &run;
  const clang::FunctionDecl &kernel;

  std::vector<Plan> plans;
  /// The first plan that a step refused, and why.
  std::string refusal;

private:
  const Original &originalOf(const clang::FunctionDecl &function);

  std::map<const clang::FunctionDecl *, Original> originals;
};

} // namespace warplint

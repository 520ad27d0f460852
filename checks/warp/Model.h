#pragma once

#include "checks/ast/Facts.h"
#include "checks/ast/ParseErrors.h"
#include "checks/warp/Sites.h"
#include "checks/warp/Survey.h"

namespace warplint {

/// What all runs of one kernel share.
class Model : public Facts {
public:
  Model(const clang::ASTContext &ast, const Target &target, const ParseErrors &errors)
      : Facts(ast), target(target), errors(errors) {}

  const std::optional<ParseErrors::Damage> &damageTo(const clang::FunctionDecl &function) {
    return askOnce(damage, &function, [&] { return errors.damageTo(function); });
  }

  const Target &target;
  const ParseErrors &errors;
  Sites sites;
  /// Set while a run is surveyed.
  Survey *survey = nullptr;
  /// Set during a pilot run, and told of sampled arguments that are divided by the grid's size. True ends the run.
  llvm::function_ref<bool(uint64_t arguments)> noteTotals;

private:
  llvm::DenseMap<const clang::FunctionDecl *, std::optional<ParseErrors::Damage>> damage;
};

} // namespace warplint

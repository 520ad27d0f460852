// A plan in the making, for a function of the host. Steps read its `Program`, and change its text.
#pragma once

#include "checks/facts/Forms.h"
#include "checks/transform/Plan.h"
#include "checks/transform/Refusal.h"
#include "checks/transform/Surroundings.h"
#include "checks/transform/Writer.h"

namespace warplint {

class HostDraft {
public:
  /// Runs the steps on the program's entry. They may throw a `Refusal`.
  static Plan make(const Program &program, const Surroundings &surroundings, const llvm::Twine &action,
                   llvm::function_ref<void(HostDraft &)> steps);

  const clang::Stmt *parentOf(const clang::Stmt &stmt) const { return parents.getParent(&stmt); }
  /// The statement that makes the call, with the macro or the test that checks its result.
  const clang::Stmt &statementOf(const Program::Step &step) const;
  /// Whether all that it does is to ask for the last error, or to wait, and to act on a failure.
  bool onlyChecks(const clang::Stmt &stmt);
  /// Whether `code` reads only what `loop` leaves alone, and changes nothing. The variables in `exempt` do not count.
  bool isSteady(const clang::Stmt &code, const clang::Stmt &loop, llvm::ArrayRef<const clang::VarDecl *> exempt = {});
  /// For a step that must see all of some code: no other build changes it, and no pragma governs it.
  void requireWholeText(const clang::Stmt &code) const;
  /// The kernel that a step launches, whose text no other build or instance changes.
  const clang::FunctionDecl &kernelOf(const Program::Step &launch) const;
  /// How many axes the launch may use, counted from x.
  unsigned axesOf(const Program::Step &launch) const;

  void assume(Assumption assumption) { plan.assumptions.try_emplace(assumption); }

  const Program &program;
  const Surroundings &surroundings;
  const clang::FunctionDecl &function;
  const clang::ASTContext &ast;
  Forms forms;

private:
  const clang::ParentMap parents;

public:
  Writer text;
  Plan plan;

private:
  HostDraft(const Program &program, const Surroundings &surroundings);
};

} // namespace warplint

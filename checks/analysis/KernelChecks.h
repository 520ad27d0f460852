// Runs every check on a kernel under one launch, and looks for each finding's fix.
#pragma once

#include "checks/analysis/UnitContext.h"
#include "checks/search/Search.h"

namespace warplint {

/// Graded, and with no fixes.
std::vector<Diagnosis> diagnosesOf(const KernelView &view);
std::vector<Finding> findingsOf(const KernelView &view);

/// With their fixes and their experiments, where those are wanted.
std::vector<Diagnosis> runChecks(const KernelView &view, UnitContext &context, Search &search);

/// `plan` is that of the finding's fix, or null.
Experiment experimentFor(const KernelView &view, const Diagnosis &finding, const Plan *plan, const ParsedUnit &unit);

/// Narrows the AST's traversal scope to what a kernel reaches. Matchers look up parents in a map that is made once, and
/// would lack the instances that were defined since.
class KernelScope {
public:
  explicit KernelScope(const KernelView &view);
  ~KernelScope() { ast.setTraversalScope(whole); }

private:
  clang::ASTContext &ast;
  const std::vector<clang::Decl *> whole;
};

} // namespace warplint

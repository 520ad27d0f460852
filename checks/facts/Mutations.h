// Where a function may change its own variables.
//
// Guarantees: every use of a variable counts as a change unless it is seen to be a read.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>
#include <llvm/ADT/SetVector.h>

namespace warplint {

class Mutations {
public:
  explicit Mutations(const clang::FunctionDecl &function);

  /// What uses the variable, or a part of it, in each place that is no plain read.
  llvm::ArrayRef<const clang::Stmt *> changesOf(const clang::VarDecl &variable) const;
  /// The one value that the variable ever has: its initialiser, or its only assignment. Null if there is none.
  const clang::Expr *definitionOf(const clang::VarDecl &variable) const;
  /// The value of the one assignment that reaches `use`, where that stands earlier in a block around it. Else null.
  const clang::Expr *assignmentAhead(const clang::VarDecl &variable, const clang::Stmt &use) const;
  /// Whether the variable keeps its value from `place` to the end of the block around that: it is a counter, which
  /// only the head of a loop around `place` changes.
  bool isCounterAt(const clang::VarDecl &variable, const clang::Stmt &place) const;

  const clang::ParentMap parents;
  /// Those that a pointer or an object may lead to.
  llvm::SetVector<const clang::VarDecl *> escaped;

private:
  void noteUse(const clang::VarDecl &variable, const clang::Expr &name);

  llvm::DenseMap<const clang::VarDecl *, llvm::SmallVector<const clang::Stmt *, 2>> changes;
};

/// Null unless the statement names a variable.
const clang::VarDecl *variableNamedBy(const clang::Stmt &stmt);
size_t usesIn(const clang::Stmt *code, const clang::VarDecl &variable);
/// Whether `part` is `code` or lies under it.
bool holds(const clang::Stmt *code, const clang::Stmt &part);
bool declares(const clang::Stmt &code, const clang::VarDecl &variable);

} // namespace warplint

// A counting loop whose trips the lanes of a warp can share.
//
// Guarantees: all that it carries from one pass to the next in a variable that is read later is one of its `sums`.
// Assumes: the trial judges what it carries through memory.
#pragma once

#include "checks/ast/Edits.h"

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <optional>
#include <vector>

namespace warplint {

struct SharedLoop {
  struct Sum {
    const clang::VarDecl *variable;
    /// The function that combines two of them; empty for `+`.
    llvm::StringRef function;
  };

  /// A statement that adds to one place in memory in every pass.
  struct StoredSum {
    const clang::Expr &place() const { return *update->getLHS(); }
    /// Makes it add to a variable instead.
    void redirect(llvm::StringRef variable, Editor &editor) const;

    const clang::BinaryOperator *update;
    /// The second `x` of `x = x + y`; null for `+=`.
    const clang::Expr *reread;
  };

  /// Unset if it is of another form.
  static std::optional<SharedLoop> read(const clang::ForStmt &loop, const clang::FunctionDecl &kernel);

  /// Makes it take every `sharers`th trip from number `share` on. Both are code.
  void deal(llvm::StringRef share, llvm::StringRef sharers, Editor &editor) const;

  const clang::ForStmt *loop;
  const clang::VarDecl *counter;
  /// `step` is null for `++`.
  const clang::Expr *start, *step;
  std::vector<Sum> sums;
  std::vector<StoredSum> storedSums;
};

} // namespace warplint

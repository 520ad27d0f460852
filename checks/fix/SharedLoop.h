// A counting loop whose trips the lanes of a warp can share.
//
// Guarantees: all that it carries from one pass to the next in a variable that is read later is one of its `sums`.
// Assumes: the trial judges what it carries through memory.
#pragma once

#include <clang/AST/Stmt.h>

#include <optional>
#include <vector>

namespace clang {
class Expr;
class VarDecl;
} // namespace clang

namespace warplint {

struct SharedLoop {
  struct Sum {
    const clang::VarDecl *variable;
    /// The function that combines two of them; empty for `+`.
    llvm::StringRef function;
  };

  /// Unset if it is of another form.
  static std::optional<SharedLoop> read(const clang::ForStmt &loop, const clang::FunctionDecl &kernel);

  const clang::ForStmt *loop;
  const clang::VarDecl *counter;
  /// `step` is null for `++`.
  const clang::Expr *start, *step;
  std::vector<Sum> sums;
};

/// The thread's own variable that an assignment to `target` changes; null if it changes memory.
const clang::VarDecl *variableChangedBy(const clang::Expr &target);

} // namespace warplint

// How statements nest, and how control leaves them.
#pragma once

#include <clang/AST/Expr.h>

namespace warplint {

/// Those of a block, or else the one.
std::vector<const clang::Stmt *> statementsOf(const clang::Stmt &body);
/// The bodies and the arms that are directly in a statement, with no head of a loop or a branch.
std::vector<const clang::Stmt *> innerStatementsOf(const clang::Stmt &stmt);

/// A block's statements, from the first to the last that holds one of `parts`.
std::vector<const clang::Stmt *> statementsAround(llvm::ArrayRef<const clang::Stmt *> parts, const clang::Stmt &block);

bool isLoop(const clang::Stmt &stmt);

/// The ways out of a statement other than its end.
struct Jumps {
  bool any() const { return continues || leaves(); }
  /// Whether it ends more than one iteration of the loop around it.
  bool leaves() const { return breaks || hasGoto || !returns.empty(); }

  std::vector<const clang::ReturnStmt *> returns;
  /// Whether one of those is in a loop of the statement's own.
  bool returnsFromLoop = false;
  bool breaks = false, continues = false, hasGoto = false;
};
Jumps jumpsOutOf(const clang::Stmt &code);

/// Whether every run of `code` evaluates `part`.
bool alwaysRuns(const clang::Stmt &code, const clang::Stmt &part);

/// Whether it is assembly that only asks for memory to be cached.
bool isPrefetch(const clang::Stmt &stmt);
/// Whether it is that, or assembly that only works out its outputs from its inputs.
bool isPureAssembly(const clang::Stmt &stmt);

/// Empty unless it calls one of the language's own functions by name.
llvm::StringRef builtinNameOf(const clang::CallExpr *call);

} // namespace warplint

// What a piece of code changes, by its look.
#pragma once

#include <clang/AST/Expr.h>

namespace warplint {

struct Effects {
  static Effects of(const clang::Stmt &code, unsigned depth = 0);

  /// It changes memory, or prints.
  bool isSeen = false;
  bool changesVariable = false;
};

/// The thread's own variable that an assignment to `target` changes; null if it changes memory.
const clang::VarDecl *variableChangedBy(const clang::Expr &target);

/// Null unless the statement names a local variable.
const clang::VarDecl *localNamedBy(const clang::Stmt &stmt);

size_t usesIn(const clang::Stmt *code, const clang::VarDecl &variable);

/// The variables that the code may change: each that it uses in any way but to read it.
llvm::SetVector<const clang::VarDecl *> variablesChangedIn(const clang::Stmt &code, clang::ASTContext &ast);

/// Whether the expression means the same throughout `code`, and ahead of it: it has no effects, and uses no variable
/// that the code declares or changes.
bool isInvariant(const clang::Expr &expr, const clang::Stmt &code, clang::ASTContext &ast);

/// Whether all of a block's threads get the same from `code`: it reads no thread index, and the variables that it uses
/// start alike and are changed by nothing but `scope`.
bool isUniform(const clang::Stmt *code, const clang::Stmt &scope, const clang::FunctionDecl &kernel);

} // namespace warplint

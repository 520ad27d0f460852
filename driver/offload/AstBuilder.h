// Makes the statements and expressions that the lowering of OpenMP adds. Clang's Sema gives them their types.
#pragma once

#include <clang/Sema/Sema.h>

namespace warplint {

/// All that it makes lies at `place`, and its variables belong to `scope`. What Sema refuses becomes an error there.
class AstBuilder {
public:
  clang::Expr *number(int value) const;
  clang::Expr *nameOf(clang::VarDecl &variable) const;
  clang::Expr *binary(clang::Expr *left, clang::BinaryOperatorKind operation, clang::Expr *right) const;
  clang::Expr *unary(clang::UnaryOperatorKind operation, clang::Expr *operand) const;
  clang::Expr *toLong(clang::Expr *value) const;
  clang::Expr *converted(clang::Expr *value, clang::QualType type) const;
  /// A function of `warplint/openmp.h`. The call ends at `end`, if that is given.
  clang::Expr *call(llvm::StringRef function, llvm::ArrayRef<clang::Expr *> arguments = {},
                    clang::SourceLocation end = {}) const;

  clang::VarDecl &newCounter(clang::Expr *start) const;
  clang::Stmt *declare(clang::VarDecl &variable) const;
  clang::CompoundStmt *block(llvm::ArrayRef<clang::Stmt *> statements, clang::SourceLocation end = {}) const;
  clang::Stmt *loop(clang::Stmt *start, clang::Expr *condition, clang::Expr *step, clang::Stmt *body) const;
  clang::Stmt *branch(clang::Expr *condition, clang::Stmt *body) const;

  AstBuilder at(clang::SourceLocation other) const { return {sema, scope, other}; }

  clang::Sema &sema;
  clang::FunctionDecl &scope;
  clang::SourceLocation place;

private:
  clang::Expr *take(clang::ExprResult result) const;
};

/// As the user wrote it: with no conversions, and not by way of the variable in which Clang keeps a clause's value.
clang::Expr *asWritten(const clang::Expr *expr);
/// Null unless the expression is a variable's name.
clang::VarDecl *variableOf(const clang::Expr *expr);

} // namespace warplint

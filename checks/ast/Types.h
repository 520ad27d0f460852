// Clang's types, operators and constants in the model's terms.
#pragma once

#include "checks/warp/value/Number.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <optional>

namespace warplint {

/// Pointers and references are 64-bit integers.
ScalarType scalarTypeOf(clang::QualType type, const clang::ASTContext &context);

inline bool isAggregate(clang::QualType type) { return type->isRecordType() || type->isArrayType(); }

/// Whether it is `__half` or `__nv_bfloat16`.
bool isShortFloat(clang::QualType type);

/// False for incomplete, dependent and ill-formed types, of which Clang must not be asked a size.
bool hasLayout(clang::QualType type);

/// In bytes; 1 for a type with no layout.
int64_t sizeOf(clang::QualType type, const clang::ASTContext &context);
int64_t alignOf(clang::QualType type, const clang::ASTContext &context);
int64_t offsetOf(const clang::FieldDecl &field);
int64_t offsetOfBase(const clang::CXXRecordDecl *derived, const clang::CXXRecordDecl *base);

/// How far a derived-to-base or base-to-derived cast moves a pointer.
int64_t offsetOfCast(const clang::CastExpr &cast);

/// A scalar inside an object.
struct Leaf {
  int64_t offset;
  clang::QualType type;
  /// As it would follow the object's name: `.size[1]`.
  std::string path;
  /// It is a pointer that is annotated as one into shared memory.
  bool isLocal = false;
};

/// The first 256 scalars of an object. A union gives those of its first member.
std::vector<Leaf> leavesOf(clang::QualType type, const clang::ASTContext &context);
/// The type itself if it is a number, or the one that a struct is made of with no gaps; else null.
clang::QualType uniformScalarOf(clang::QualType type, const clang::ASTContext &ast);

/// Also for compound assignments.
std::optional<Op> opOf(clang::BinaryOperatorKind kind);

std::optional<int64_t> numberOf(const clang::APValue &value);

/// The value of a scalar constant expression.
std::optional<int64_t> constantOf(const clang::Expr &expr, const clang::ASTContext &context);

/// The operand of a node that changes nothing at run time, such as parentheses; otherwise null.
const clang::Expr *transparentOperand(const clang::Expr &expr);

/// The variable or the member that a pointer expression starts from; null if there is none.
const clang::ValueDecl *baseOf(const clang::Expr &pointer);

/// Empty for operators, constructors and other unnamed declarations.
inline llvm::StringRef plainName(const clang::NamedDecl &decl) { return decl.getIdentifier() ? decl.getName() : ""; }

/// Empty also for what only warplint's headers name.
inline llvm::StringRef shownName(const clang::NamedDecl &decl) {
  return plainName(decl).starts_with("__warplint") ? "" : plainName(decl);
}
/// The outermost namespace around it; empty if there is none.
llvm::StringRef libraryOf(const clang::Decl &decl);
/// How warplint's headers mark what C++ has no word for, such as `warplint.local` for shared memory.
bool isAnnotated(const clang::Decl &decl, llvm::StringRef annotation);
bool isShared(const clang::VarDecl &variable);

/// Whether control never reaches the end of `stmt`, by the look of its last statement.
bool alwaysJumps(const clang::Stmt *stmt);

} // namespace warplint

// From AST nodes to the text and places that a reader sees.
#pragma once

#include "checks/finding/Finding.h"

#include <clang/AST/ASTContext.h>

namespace warplint {

/// Where the range is written: inside a macro's arguments if it came from there, else where the macro is used.
Place placeOf(clang::SourceRange range, const clang::ASTContext &context);

std::string sourceLineAt(clang::SourceLocation location, const clang::ASTContext &context);

/// An expression on one line, shortened if it is long.
std::string spell(const clang::Expr &expr, const clang::ASTContext &context);

/// The text of a range with no white space.
std::string compactText(clang::SourceRange range, const clang::ASTContext &context);

/// Qualified, and with its template arguments.
std::string displayName(const clang::FunctionDecl &function);

/// Names a function alike in every file that declares it.
std::string linkName(const clang::FunctionDecl &function);

/// False inside system and toolkit headers.
bool isUserCode(clang::SourceLocation location, const clang::ASTContext &context);

/// Whether it is the language's own: Clang, the C library or warplint's headers declare it.
bool isBuiltIn(const clang::FunctionDecl &function);
/// Empty unless the type is a function object of the user's, or a reference to one.
clang::DeclContextLookupResult usersCallOperators(clang::QualType type);

/// With no macro expanded, and no comment.
std::vector<llvm::StringRef> rawWordsOf(clang::SourceRange range, const clang::ASTContext &ast);

/// The user's declarations in a scope. Those of the unit itself that are precompiled must be in the AST's traversal
/// scope.
std::vector<const clang::Decl *> usersDeclarationsIn(const clang::DeclContext &scope);

} // namespace warplint

// What the lowering of host code and of target regions have in common.
#pragma once

#include "driver/offload/AstBuilder.h"

#include <clang/AST/StmtOpenMP.h>

namespace warplint {

/// Whether it is the construct, or a combined one with it as a part.
bool has(const clang::OMPExecutableDirective &directive, llvm::omp::Directive construct);

/// Moves what the statement declares out of the function that Clang made for a directive, into `function`.
void adoptDeclarations(clang::Stmt &stmt, clang::FunctionDecl &function);

/// Of the statement's last token, which for an expression is the semicolon.
clang::SourceLocation endOf(const clang::Stmt &stmt, const clang::ASTContext &ast);

/// An update becomes one call. The model does not tell one operation from another.
clang::Stmt *lowerAtomic(clang::OMPAtomicDirective &atomic, const AstBuilder &build);

/// For each array section of a `map` clause, a call of `function` with its length and the ways in which it is copied.
std::vector<clang::Stmt *> lowerMaps(const clang::OMPExecutableDirective &directive, llvm::StringRef function,
                                     const AstBuilder &build);

} // namespace warplint

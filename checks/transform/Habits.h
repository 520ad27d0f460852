// How a function's author lays out code and makes names, so that new code looks like theirs.
#pragma once

#include "checks/ast/Edits.h"

namespace warplint {

struct Habits {
  explicit Habits(const clang::FunctionDecl &function);

  /// Words that spaces part, as a variable's or a function's name.
  std::string nameOf(llvm::StringRef words) const;
  std::string constantNameOf(llvm::StringRef words) const;
  /// A loop or a branch. It has braces if `body` is more than a line.
  Lines block(const std::string &head, const Lines &body) const;
  Lines branch(const std::string &condition, const Lines &then, const Lines &otherwise) const;
  Lines opening(const std::string &head) const;

  std::string indent = "  ";
  bool hasBraceOnOwnLine = false, hasSnakeCase = false, marksConstantsWithK = false;
};

/// Formats the lines that the edits touch, where a `.clang-format` says how.
std::vector<Edit> formatted(std::vector<Edit> edits, llvm::ArrayRef<clang::FileID> files, const clang::ASTContext &ast);

} // namespace warplint

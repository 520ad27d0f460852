// From AST nodes to edits of the text that spells them.
#pragma once

#include "checks/finding/Fix.h"

#include <clang/AST/ASTContext.h>

namespace warplint {

/// Collects edits. One that falls on text that cannot be changed spoils them all.
class Editor {
public:
  /// Text inside a macro's definition is changed for all of its uses, which only a twin can afford.
  enum class Macros : uint8_t { Kept, InArguments, Edited };

  explicit Editor(const clang::ASTContext &ast, Macros macros = Macros::Kept) : macros(macros), ast(ast) {}

  std::string textOf(clang::SourceRange range);
  void replace(clang::SourceRange range, const llvm::Twine &text);
  /// Of two ranges that start together, the outer one must be wrapped first.
  void wrap(clang::SourceRange range, const llvm::Twine &before, const llvm::Twine &after);
  /// Lines of their own, indented as the statement is. Those at one place stay in the order given.
  void insertBefore(const clang::Stmt &stmt, llvm::ArrayRef<std::string> lines);
  void insertAfter(const clang::Stmt &stmt, llvm::ArrayRef<std::string> lines);
  /// From a token of the statement to its end, with the semicolon.
  void replaceToEnd(clang::SourceLocation from, const clang::Stmt &stmt, const llvm::Twine &text);
  void replaceLines(const clang::Stmt &first, const clang::Stmt &last, llvm::ArrayRef<std::string> lines);
  /// The statements' text, without their indent. It takes up the edits so far, which must all be within it.
  std::vector<std::string> linesOf(const clang::Stmt &first, const clang::Stmt &last);
  /// Indents the lines that start within the range, but for empty ones.
  void indent(clang::SourceRange range, llvm::StringRef step);
  /// What the statements of a block are indented by.
  std::string indentStepOf(const clang::Stmt &block) const;
  /// The white space that starts the statement's line.
  llvm::StringRef indentOf(const clang::Stmt &stmt) const;
  /// Also removes the line, if nothing else is on it.
  void remove(clang::SourceRange range);

  std::optional<std::vector<Edit>> finish() const;

  Macros macros;

private:
  clang::CharSourceRange charactersOf(clang::SourceRange range);
  /// Past the statement's semicolon, and past a comment that ends its line.
  clang::SourceLocation endOfStatement(clang::SourceLocation end);
  /// A line end as the file has them, and the statement's indent.
  std::string newLineAt(const clang::Stmt &stmt) const;
  void add(clang::SourceLocation begin, clang::SourceLocation end, const llvm::Twine &text);

  const clang::ASTContext &ast;
  std::vector<Edit> edits;
  /// A helper's text is reached once for each call of it.
  llvm::DenseSet<std::pair<clang::SourceLocation, clang::SourceLocation>> changed;
  bool isSpoiled = false;
};

} // namespace warplint

// From AST nodes to edits of the text that spells them.
//
// Guarantees: edits compose. One of a node keeps its place inside those of the nodes around it, in whatever order they
// are made, and a later one of the same node goes around an earlier one.
#pragma once

#include "checks/finding/Fix.h"

#include <clang/AST/ASTContext.h>

#include <map>

namespace warplint {

/// With no line ends, and indented from the first.
using Lines = std::vector<std::string>;

/// Collects edits. One that falls on text that cannot be changed spoils them all.
class Editor {
public:
  /// Text inside a macro's definition is changed for all of its uses, which only a twin can afford. A twin comes to a
  /// helper's text once for each call of it, so there a range keeps its first edit.
  enum class Macros : uint8_t { Kept, InArguments, Edited };

  explicit Editor(const clang::ASTContext &ast, Macros macros = Macros::Kept) : ast(ast), macros(macros) {}

  bool canRead(clang::SourceRange range) const { return charactersOf(range).isValid(); }
  bool canEdit(clang::SourceRange range) const;
  /// As it is written.
  std::string textOf(clang::SourceRange range);
  std::string editedTextOf(clang::SourceRange range);
  /// It takes the place of the edits inside.
  void replace(clang::SourceRange range, const llvm::Twine &text);
  void wrap(clang::SourceRange range, const llvm::Twine &before, const llvm::Twine &after);

  /// Puts lines of their own around some statements, and indents those by `step`.
  void surround(const clang::Stmt &first, const clang::Stmt &last, const Lines &before, const Lines &after,
                llvm::StringRef step = "");
  /// The same, inside the lines that have been put around it so far.
  void surroundInnermost(const clang::Stmt &stmt, const Lines &before, const Lines &after);
  /// Indents the lines from the end of `first` to that of `last`, and puts others after those.
  void indentAfter(const clang::Stmt &first, const clang::Stmt &last, llvm::StringRef step, const Lines &after);
  /// Gives the body of a loop or a branch the braces that it lacks.
  void brace(const clang::Stmt &body, const clang::Stmt &owner, llvm::StringRef step, bool isOnOwnLine);
  /// With their edits and without their indent.
  Lines linesOf(const clang::Stmt &first, const clang::Stmt &last);
  void replaceLines(const clang::Stmt &first, const clang::Stmt &last, const Lines &lines);
  /// Also removes its line, if nothing else is on it. A comment there stays.
  void removeLines(const clang::Stmt &stmt);
  /// Ahead of the line that holds `place`, and of the comment above that.
  void insertAbove(clang::SourceLocation place, const Lines &lines);
  /// The white space that starts the line.
  llvm::StringRef indentAt(clang::SourceLocation place) const;

  /// Unset if they are spoiled, or change nothing.
  std::optional<std::vector<Edit>> finish() const;

  const clang::ASTContext &ast;
  Macros macros;

private:
  struct Span {
    /// Each comes ahead of those inside it.
    bool operator<(const Span &other) const {
      return std::tuple(file, begin, end != begin, other.end) <
             std::tuple(other.file, other.begin, other.end != other.begin, end);
    }
    bool holds(const Span &other) const {
      return file == other.file && begin <= other.begin && other.end <= end && other.begin < end;
    }

    clang::FileID file;
    unsigned begin = 0, end = 0;
  };
  struct Patch {
    std::string before, after;
    /// What its inner lines are indented by.
    std::string step;
    std::optional<std::string> text;
  };
  struct Piece {
    Span span;
    std::string text;
  };

  clang::CharSourceRange charactersOf(clang::SourceRange range) const;
  Span spanOf(clang::SourceRange range, bool edits);
  /// From a pragma ahead of the first, to the last one's semicolon and the comment that ends its line.
  Span spanOf(const clang::Stmt &first, const clang::Stmt &last);
  llvm::StringRef contentsOf(clang::FileID file) const { return ast.getSourceManager().getBufferData(file); }
  /// Null if the edit is not to be made.
  Patch *patchAt(const Span &span);
  void replace(const Span &span, std::string text);
  /// The text of a span, with its edits and with line feeds.
  std::string render(const Span &span);
  /// Adds the changes of the patches within `span`. Returns false if two of them cross.
  bool emit(const Span &span, std::map<Span, Patch>::const_iterator &next, const std::string &step,
            std::vector<Piece> &pieces) const;
  /// What new lines beside a statement start with.
  std::string indentOf(const clang::Stmt &stmt) const;

  std::map<Span, Patch> patches;
  /// For the bodies that have been given a line of their own.
  std::map<const clang::Stmt *, std::string> indents;
  bool isSpoiled = false;
};

/// The edit that puts `text` in the place of some bytes of a file.
Edit editOf(clang::FileID file, unsigned offset, unsigned length, std::string text, const clang::ASTContext &ast);

} // namespace warplint

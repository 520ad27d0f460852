// The text of a kernel as steps change it. Its leaves are the user's own words, so comments, names and macros survive.
//
// A macro is spelled out only where a step changes something inside it, as in the head of a grid-stride loop.
#pragma once

#include "checks/transform/Extents.h"
#include "checks/transform/Habits.h"

#include <clang/AST/ParentMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {

/// Where its text starts, with a template's head and a macro that gives its attributes.
clang::SourceLocation startOf(const clang::Decl &decl);

class Writer {
public:
  /// `parents` covers the function and its helpers.
  Writer(const clang::FunctionDecl &function, const clang::ParentMap &parents);

  /// With the edits so far.
  std::string spell(const clang::Expr &expr);
  /// In parentheses, if it holds together less tightly than `loosest`.
  std::string operand(const clang::Expr &expr, Size::Binding loosest = Size::Binding::Word);
  /// As it is written, but with other code for a variable.
  std::string spellWith(const clang::Expr &expr, const clang::VarDecl &variable, const std::string &code) const;
  /// In a way that holds for every instance.
  std::string spell(clang::QualType type);

  void rewrite(const clang::Expr &expr, const llvm::Twine &code);
  /// Gives the new code parentheses where what is around it binds tighter.
  void rewrite(const clang::Expr &expr, const Size &code);

  void surround(const clang::Stmt &first, const clang::Stmt &last, const Lines &before, const Lines &after);
  void surroundInnermost(const clang::Stmt &stmt, const Lines &before, const Lines &after);
  /// Puts lines around all that the function does, and indents that.
  void surroundBody(const Lines &before, const Lines &after);
  /// Puts statements under a loop or a branch.
  void enclose(const clang::Stmt &first, const clang::Stmt &last, const std::string &head);
  /// The same for the statements after `first`, whose place the head takes. Its comment stays.
  void encloseInPlaceOf(const clang::Stmt &first, const clang::Stmt &last, const std::string &head);
  Lines linesOf(const clang::Stmt &first, const clang::Stmt &last);
  void replace(const clang::Stmt &first, const clang::Stmt &last, const Lines &lines);
  /// A loop with the pragma ahead of it.
  const clang::Stmt &wholeOf(const clang::Stmt &stmt) const;

  /// A name that nothing in the function has, made of words that spaces part.
  std::string name(llvm::StringRef words);

  std::string typeName(const std::string &plain);
  /// The same for a scope of its own, so that it can be given again.
  std::string localName(llvm::StringRef words);

  /// Throws if some text could not be changed.
  std::vector<Edit> finish();

  const Habits habits;
  Editor editor;
  /// For the start of the function.
  Lines prologue;
  /// Whether it has spelled a type that the function names in several ways, which may part in another build.
  bool hasGuessedType = false;

private:
  /// Gives the statement braces if it is a body that has none.
  void makeRoomAt(const clang::Stmt &stmt);
  void spellOutMacros();

  const clang::FunctionDecl &function;
  const clang::ParentMap &parents;
  /// The new code for nodes that are in a macro's text.
  llvm::MapVector<const clang::Stmt *, std::string> hidden;
  llvm::StringSet<> names;
};

} // namespace warplint

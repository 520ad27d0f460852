// Writes a part of a kernel for several copies of a thread: each of its phases in a loop over them.
#pragma once

#include "checks/facts/Phases.h"
#include "checks/transform/Draft.h"

namespace warplint {

class Interleaving {
public:
  Interleaving(Draft &draft, Size copies, const clang::Stmt &scope);

  /// The variable becomes an array with an element for each copy.
  void widenInPlace(const clang::VarDecl &variable);
  /// The same for those that outlive a phase. It comes ahead of `repeat`, and of edits of what mentions them.
  void widenCarried(const Phases &all);
  /// `condition` says which copies there are, and is empty if all are.
  void repeat(const Phases &all, const std::string &condition);

  const Size copies;
  const std::string copy;

private:
  void indexMentionsOf(const clang::VarDecl &variable);
  void continueInPlaceOfReturns(const clang::Stmt &stmt);
  std::string spellAssignable(clang::QualType type);
  /// The arrays are declared ahead of the phase, and the declaration becomes assignments.
  void hoist(const clang::DeclStmt &declaration, const Phases::Phase &phase, Lines &before);

  Draft &draft;
  Writer &text;
  const clang::Stmt &scope;
  llvm::SmallPtrSet<const clang::Stmt *, 8> hoisted;
};

} // namespace warplint

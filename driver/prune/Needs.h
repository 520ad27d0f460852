// Which declarations some names bring in, and those in their turn. Scopes are not told apart.
#pragma once

#include "driver/prune/Declarations.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {

class Needs {
public:
  Needs(llvm::ArrayRef<clang::Token> tokens, llvm::ArrayRef<Declaration> declarations, const llvm::StringSet<> &wanted,
        clang::IdentifierTable &identifiers);

  bool has(unsigned declaration) const { return isNeeded[declaration]; }
  /// The names that would bring in more, each followed by a space.
  std::string unusedNames() const;

private:
  void use(const clang::IdentifierInfo *name);
  void consider(unsigned index);
  void useNamesIn(unsigned begin, unsigned end);

  const llvm::ArrayRef<clang::Token> tokens;
  const llvm::ArrayRef<Declaration> declarations;
  clang::IdentifierTable &identifiers;
  std::vector<bool> isNeeded;
  llvm::DenseSet<const clang::IdentifierInfo *> used;
  /// Declarations whose class is needed, under the names that they wait for.
  llvm::DenseMap<const clang::IdentifierInfo *, llvm::SmallVector<unsigned, 2>> waiting;
  std::vector<unsigned> pending{0};
};

} // namespace warplint

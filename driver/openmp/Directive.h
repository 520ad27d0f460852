// The words and the clauses of one `#pragma omp`.
#pragma once

#include "driver/openmp/Tokens.h"

namespace warplint {

class Directive {
public:
  /// An item of a clause's list, such as `a[0:n]` in `map(to: a[0:n])`.
  struct Item {
    Tokens variable;
    /// Set for an array section.
    std::optional<Tokens> length;
    /// What stands ahead of the clause's colon.
    Tokens modifiers;
  };

  /// With the marks at both ends.
  explicit Directive(Tokens tokens);

  /// Whether a word stands in it with no parentheses behind it.
  bool has(llvm::StringRef word) const { return llvm::is_contained(words, word); }
  /// Whether no statement belongs to it.
  bool standsAlone() const;
  bool startsRegion() const { return has("target") && !has("data") && !standsAlone(); }
  /// Empty if it has no such clause.
  Tokens argumentOf(llvm::StringRef clause) const;
  std::vector<Item> itemsOf(llvm::StringRef clause) const;

  clang::SourceLocation place;

private:
  llvm::SmallVector<llvm::StringRef> words;
  std::vector<std::pair<llvm::StringRef, Tokens>> clauses;
};

} // namespace warplint

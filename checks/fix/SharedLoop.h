// A counted loop whose iterations several threads can share.
//
// Guarantees: all that it carries from one iteration to another, in a variable or in memory, is one of its sums.
#pragma once

#include "checks/ast/Edits.h"
#include "checks/core/Check.h"
#include "checks/facts/Dependences.h"

namespace warplint {

/// A statement that adds to one place in memory in every iteration.
struct StoredSum {
  /// Those that are statements of the loop's own body.
  static std::vector<StoredSum> allIn(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms);
  static std::vector<const clang::Expr *> elementsOf(llvm::ArrayRef<StoredSum> sums);

  const clang::Expr &place() const { return *update->getLHS(); }
  /// Makes it add to a variable instead.
  void redirect(llvm::StringRef variable, Editor &editor) const;

  const clang::BinaryOperator *update;
  /// The second `x` of `x = x + y`; null for `+=`.
  const clang::Expr *reread;
};

struct SharedLoop : CountedLoop {
  struct Sum {
    const clang::VarDecl *variable;
    /// The function that combines two of them; empty for `+`.
    llvm::StringRef function;
    /// Whether that function treats NaN otherwise than the loop does.
    bool assumesNumbers = false;

    bool operator==(const Sum &other) const {
      return variable->getLocation() == other.variable->getLocation() && function == other.function;
    }
  };

  /// Unset unless it can be shared in every instance of the kernel, under every launch.
  static std::optional<SharedLoop> read(const clang::ForStmt &loop, const clang::FunctionDecl &kernel,
                                        const Surroundings &surroundings);

  /// Makes it take every `sharers`th iteration from number `share` on. Both are code. `isShareSigned` says whether the
  /// first can be added to a negative start as it is.
  void deal(llvm::StringRef share, bool isShareSigned, llvm::StringRef sharers, Editor &editor) const;

  std::vector<Sum> sums;
  std::vector<StoredSum> storedSums;
  /// Whether it stores anything but its sums.
  bool stores = false;
};

/// What threads that share these loops take for granted.
std::vector<std::string> assumptionsOf(llvm::ArrayRef<SharedLoop> loops);

} // namespace warplint

// The coordinates that a kernel takes from the flat index of an item, as in `y = index / width % height`, and what
// becomes of each for the next item along one of them.
//
// Guarantees: a step along an axis that does not pass its end changes the uses in `movesAlong` by their steps, and no
// other use of the index or of a coordinate.
// Assumes: the index is not negative, the sizes are positive, and no product of them overflows.
#pragma once

#include "checks/facts/CountedLoop.h"

namespace warplint {

/// What a kernel does for each of the items that it numbers along x, behind a guard or in a loop over the grid.
struct ItemWork {
  /// Unset if it has neither, or if its threads know more of their place along x than the index.
  static std::optional<ItemWork> of(const clang::FunctionDecl &kernel, Forms &forms);

  const clang::VarDecl *index;
  const clang::Expr *count;
  std::optional<CountedLoop> loop;
  /// The body of the loop, of the guard or of the kernel.
  const clang::Stmt *scope;
  /// Without the guard.
  std::vector<const clang::Stmt *> statements;
};

/// A product of sizes that only the kernel's parameters decide. None is 1.
using Factors = std::vector<const clang::Expr *>;

/// Unset if it is no such product. Variables are replaced by their definitions.
std::optional<Factors> factorsOf(const clang::Expr &size, Forms &forms);

/// `index / stride % extent`.
struct Coordinate {
  Factors stride;
  /// Unset for the outermost.
  std::optional<Factors> extent;
  /// What holds it, if anything does.
  const clang::VarDecl *variable = nullptr;
};

struct Move {
  const clang::Expr *use;
  Factors step;
};

/// Those that variables hold.
std::vector<Coordinate> coordinatesOf(const ItemWork &work, Forms &forms);
/// Unset if the work changes the index in a way that is not followed.
std::optional<std::vector<Move>> movesAlong(const Coordinate &axis, const ItemWork &work, Forms &forms);

} // namespace warplint

// The loops that a directive shares out, and the loops by which one thread then runs its share.
//
// Collapsed loops become one, over the numbers of their iterations, and each counter is a digit of that number:
//
//   for (i = 0; i < n; ++i)            for (at = thread; at < n * m; at += threads) {
//     for (j = 0; j < m; ++j) ...        i = at / m; j = at % m; ... }
//
// Where an inner range depends on an outer counter, Clang runs the rectangle around the nest, and skips the iterations
// that lie outside. So does this. A bound is linear in that counter, so its extremes are at the counter's first and
// last values.
#pragma once

#include "driver/offload/AstBuilder.h"

#include <clang/AST/StmtOpenMP.h>

namespace warplint {

/// Those among whom iterations are dealt, by the names of the functions that give one's number and how many there are.
struct Sharers {
  llvm::StringRef index, count;
  /// How many iterations in a row each gets; null for one.
  clang::Expr *chunk = nullptr;
  /// Whether each gets one stretch instead, as under `schedule(static)`.
  bool takesStretch = false;

  bool isCyclic() const { return !chunk && !takesStretch; }
};

class LoopNest {
public:
  /// Unset if a loop's counter is not a number or a pointer.
  static std::optional<LoopNest> read(clang::OMPLoopDirective &directive, const AstBuilder &build);

  clang::Expr *trips() const;
  /// The first of `levels` share all the iterations, and each further one a chunk of those before. It takes the nest
  /// apart.
  clang::Stmt *deal(llvm::ArrayRef<Sharers> levels);

private:
  struct Loop {
    clang::ForStmt *written;
    clang::VarDecl *counter;
    /// `step` is null for 1.
    clang::Expr *start, *bound, *step;
    bool isInclusive, countsDown;
    /// The start as it is written, where `start` and `bound` are the rectangle's; otherwise null.
    clang::Expr *ownStart = nullptr;
  };

  explicit LoopNest(const AstBuilder &build) : build(build) {}

  static std::optional<Loop> readLoop(clang::ForStmt &written);
  void widen(Loop &loop, const Loop &outer) const;
  clang::Expr *tripsOf(const Loop &loop) const;
  /// The counter's value in an iteration.
  clang::Expr *valueAt(const Loop &loop, clang::Expr *iteration) const;
  clang::Stmt *setCounter(const Loop &loop, clang::Expr *value) const;
  clang::Stmt *dealOneLoop(const Sharers &sharers) const;
  clang::Stmt *dealRange(clang::Expr *first, clang::Expr *end, llvm::ArrayRef<Sharers> levels) const;
  /// The body of loop `depth`, behind the setting of its counter.
  clang::Stmt *iterationOf(size_t depth, clang::VarDecl &number) const;

  AstBuilder build;
  std::vector<Loop> loops;
};

} // namespace warplint

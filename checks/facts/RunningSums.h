// The sums that a loop both adds to and uses on the way, as in a prefix sum.
//
// Guarantees: what an iteration adds can be worked out ahead of `first`, and needs no running sum.
#pragma once

#include "checks/facts/CountedLoop.h"

namespace warplint {

struct RunningSum {
  /// What holds it; null where each iteration adds to the element that the last one stored.
  const clang::VarDecl *variable = nullptr;
  /// A mention of that variable, or the one of that element.
  const clang::Expr *sum = nullptr;
  /// What an iteration adds, or null for 1; and the test that it does so under, if any.
  const clang::Expr *term = nullptr, *condition = nullptr;
  /// The first of the body's statements that uses it.
  const clang::Stmt *first = nullptr;
  /// The accesses that need not keep to their iteration: the last one's element, and those of lists that it counts.
  std::vector<const clang::Expr *> accesses;
};

std::vector<RunningSum> runningSumsOf(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms);

} // namespace warplint

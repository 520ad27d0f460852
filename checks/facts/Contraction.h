// A kernel in which the thread of row `i` and column `j` sums a term of `a(i, k)` and `b(j, k)` over a loop.
//
// Guarantees: the term depends on the thread and on the counter only through its operands, which the kernel does not
// store to. Every thread within the guards runs the loop.
#pragma once

#include "checks/facts/Items.h"
#include "checks/facts/ParallelLoop.h"

namespace warplint {

struct Contraction {
  static std::optional<Contraction> of(const clang::FunctionDecl &kernel, llvm::ArrayRef<Overlap> overlaps,
                                       Forms &forms);

  struct Operand {
    std::vector<const clang::Expr *> mentions;
    unsigned axis;
    /// Whether its elements lie side by side along the loop.
    bool followsLoop;
    /// The variables that lead from the item to its address, each after those that it needs.
    std::vector<const clang::VarDecl *> addressing;
  };

  Items items;
  ParallelLoop loop;
  std::vector<Operand> operands;
  /// The local variables that the loop and the guards need, and that are the same in every thread of a block.
  std::vector<const clang::VarDecl *> common;
};

} // namespace warplint

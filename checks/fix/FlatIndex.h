// A kernel that starts by numbering its threads along x, and may then turn away those past a count.
//
// Guarantees: ahead of the guard there are only declarations, which have no effects.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

struct FlatIndex {
  /// Unset if the kernel is of another form.
  static std::optional<FlatIndex> read(const clang::FunctionDecl &kernel);

  /// Whether the index is all that a thread knows of its place along x, so that blocks of any width do the same.
  bool isAllThatThreadsKnow() const;
  /// The value of `count` in a scenario; unset if there is no guard.
  std::optional<int64_t> countIn(const Scenario &scenario) const;
  /// Whether the grid can be divided, rounding up, with no work for the threads that this adds.
  bool allowsDividing(int64_t divisor, const KernelView &view, const Surroundings &surroundings) const;

  const clang::FunctionDecl *kernel = nullptr;
  const clang::VarDecl *variable = nullptr;
  /// Both null where there is no guard.
  const clang::IfStmt *guard = nullptr;
  const clang::ParmVarDecl *count = nullptr;
  /// What a thread does with its index.
  std::vector<const clang::Stmt *> work;
};

} // namespace warplint

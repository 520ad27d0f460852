// A kernel that starts by numbering its threads over the grid, and may then turn away those past a count.
//
// Guarantees: a thread that fails a test has done nothing that can be seen, and has loaded nothing by its own index.
#pragma once

#include "checks/facts/Forms.h"

namespace warplint {

struct Items {
  static Items of(const clang::FunctionDecl &kernel, Forms &forms);

  struct Axis {
    /// Null if no variable has the flat index along it.
    const clang::VarDecl *variable = nullptr;
    /// The same in every thread; null if no guard gives one.
    const clang::Expr *count = nullptr;
  };
  std::array<Axis, 3> axes;
  /// What stands ahead of the work: declarations with no effects, and the guards.
  std::vector<const clang::DeclStmt *> declarations;
  std::vector<const clang::IfStmt *> guards;
  /// Whether the guards test more than each index against its count.
  bool hasOtherTests = false;
  /// What a thread does with its item. It is in the last guard, or ends the kernel.
  std::vector<const clang::Stmt *> work;
};

} // namespace warplint

// A kernel as one thread would run it for several threads, or for its like in several blocks: what it does once for all
// of these copies, and the phases between, which it repeats for each.
//
// Guarantees: a statement outside the phases stores nothing to memory, and has the same values in every copy.
// Assumes: the seeds are all that tells the copies apart, and the kernel has no lambda and nothing opaque.
#pragma once

#include "checks/facts/Forms.h"

namespace warplint {

class Phases {
public:
  /// Statements in a row.
  using Phase = std::vector<const clang::Stmt *>;

  /// Of `scope`, a part of the kernel. `seeds` are the expressions there that differ from one copy to the next.
  Phases(const clang::FunctionDecl &kernel, const clang::Stmt &scope, llvm::ArrayRef<const clang::Expr *> seeds,
         Forms &forms);

  /// In the order of the text.
  std::vector<Phase> phases;
  /// The variables that differ between the copies and outlive a phase, so that each copy needs one of its own.
  llvm::SetVector<const clang::VarDecl *> carried;

private:
  enum class Role : uint8_t { Common, Nest, Repeated };

  bool isCommon(const clang::Stmt &code) const;
  bool hasCommonHead(const clang::Stmt &stmt) const;
  /// Whether the copies may come apart in it, some going on and some jumping out.
  bool parts(const clang::Stmt &stmt) const;
  Role roleOf(const clang::Stmt &stmt) const;
  void divide(const clang::Stmt &code);
  void findCarried(const clang::FunctionDecl &kernel);

  const llvm::SmallPtrSet<const clang::Stmt *, 16> seeds;
  Forms &forms;
  llvm::SetVector<const clang::VarDecl *> varying;
};

/// Whether it, or a function that it calls, waits for the whole block.
bool reachesBarrier(const clang::Stmt &code);

} // namespace warplint

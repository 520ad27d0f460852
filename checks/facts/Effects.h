// What a piece of code reads and changes, on any path and through every call.
//
// Guarantees: what cannot be seen, such as assembly or a function with no body, makes the code opaque. That counts as
// changing both memory and variables.
#pragma once

#include "checks/facts/Forms.h"

namespace warplint {

struct MemoryAccess {
  /// An `Update` is an atomic whose order makes no difference but to rounding: a sum or a bound whose result is unused.
  enum class Kind : uint8_t { Read, Write, Update };

  Kind kind;
  Buffer buffer;
  Polynomial offset;
  int64_t bytes;
  /// The object or the call in the code itself.
  const clang::Expr *site;
  /// The function that makes it, for an atomic.
  llvm::StringRef operation;
};

struct Effects {
  static Effects of(const clang::Stmt &code, Forms &forms);

  /// Whether it changes memory, or prints.
  bool isSeen() const;
  bool mayStoreTo(const Buffer &buffer, llvm::ArrayRef<Overlap> overlaps) const;
  bool changesVariable() const { return isOpaque || !changed.empty(); }
  bool isPure() const { return !isSeen() && !changesVariable() && !synchronises; }

  std::vector<MemoryAccess> accesses;
  /// Of the code's own function, and of those around a lambda.
  llvm::SetVector<const clang::VarDecl *> used, changed;
  /// Those that it uses by way of a reference, a pointer or a lambda.
  llvm::SetVector<const clang::VarDecl *> indirect;
  bool isOpaque = false, prints = false;
  /// Whether it has a barrier, a fence or a warp function.
  bool synchronises = false;
  /// Whether threads with the same variables may get other values from it, as from their index or a clock.
  bool differsByThread = false, readsClock = false;
};

/// Whether the expression means the same throughout `code`, and ahead of it: it has no effects, and the code declares
/// or changes nothing that it reads.
bool isInvariant(const clang::Expr &expr, const clang::Stmt &code, llvm::ArrayRef<Overlap> overlaps, Forms &forms);

/// Whether all of a block's threads get the same from `code`. A variable that only `scope` uses may change there.
bool isUniform(const clang::Stmt &code, const clang::Stmt *scope, Forms &forms);

} // namespace warplint

// The places that a loop only combines with new values, in a way whose order makes no difference over the reals.
#pragma once

#include "checks/ast/SameCode.h"
#include "checks/facts/CountedLoop.h"

namespace warplint {

struct Reduction {
  enum class Operation : uint8_t { Sum, Least, Greatest };

  const clang::Expr &accumulator() const { return *mentions.front(); }

  Operation operation = Operation::Sum;
  /// Every place in the loop that names it.
  std::vector<const clang::Expr *> mentions;
  /// What holds it; null for an element in memory.
  const clang::VarDecl *variable = nullptr;
  /// The function that the loop calls for a least or a greatest value; empty where it compares.
  llvm::StringRef function;
  /// What takes the loop's counter with each new least or greatest value.
  const clang::VarDecl *position = nullptr;
};

/// An element in memory counts only if each iteration updates it, since one behind a condition may not exist.
std::vector<Reduction> reductionsOf(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms);

/// The objects in `code` that are written as `object` is.
std::vector<const clang::Expr *> mentionsOf(const clang::Expr &object, const clang::Stmt &code,
                                            const clang::ASTContext &ast);

} // namespace warplint

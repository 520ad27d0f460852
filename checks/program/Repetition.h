// How often the program makes a call, by the loops around it and around its callers.
#pragma once

#include "checks/program/UnitIndex.h"

namespace warplint {

/// A loop that is known to make fewer is short, and one of unknown length is taken to make at least as many.
constexpr int64_t kFewestRounds = 16;

/// Null unless the loop counts up.
const clang::Expr *boundOf(const clang::ForStmt &loop);

class Repetition {
public:
  explicit Repetition(const UnitIndex &index) : index(index) {}

  double of(const CallSite &site);

private:
  /// A function that nothing here calls runs once.
  double of(const clang::FunctionDecl &function);

  const UnitIndex &index;
  llvm::DenseMap<const clang::FunctionDecl *, double> functions;
};

} // namespace warplint

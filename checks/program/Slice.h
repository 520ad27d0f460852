// The host code that a value is made by: definitions, assignments, helpers and callers' arguments, on any path.
#pragma once

#include "checks/program/UnitIndex.h"

#include <llvm/ADT/SetVector.h>

namespace warplint {

class Slice {
public:
  explicit Slice(const UnitIndex &index) : index(index) {}

  void add(const clang::Stmt *expression);
  /// Adds what its callers name its instance with.
  void addTemplateArguments(const clang::FunctionDecl &function);

  llvm::SetVector<const clang::Stmt *> code;
  llvm::SetVector<const clang::VarDecl *> variables;

private:
  void add(const clang::VarDecl &variable);

  const UnitIndex &index;
};

} // namespace warplint

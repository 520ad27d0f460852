// What a function reaches through its calls, on any path.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/SetVector.h>

namespace warplint {

struct Reach {
  explicit Reach(const clang::FunctionDecl &root);

  /// Whether it reaches the function, or another instance of the same template.
  bool holdsTextOf(const clang::FunctionDecl &function) const;
  int64_t staticSharedBytes() const;

  /// The root comes first. Those with no body are here too.
  llvm::SetVector<const clang::FunctionDecl *> functions;
  llvm::SetVector<const clang::VarDecl *> sharedVariables;
  /// Whether it calls through a pointer, or holds code that did not compile.
  bool isOpen = false;
};

} // namespace warplint

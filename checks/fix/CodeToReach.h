// What a trial must run before its agreement means anything.
#pragma once

#include <clang/AST/Decl.h>

namespace warplint {

struct CodeToReach {
  explicit CodeToReach(const clang::FunctionDecl &kernel);

  /// The statements and the arms of expressions, in the kernel and its helpers, that touch memory or change one of the
  /// kernel's variables. Left out are those that a constant turns off, and those that only report a failure.
  std::vector<const clang::Stmt *> code;
  /// The numbers that its conditions spell, and their neighbours: what data may have to be to reach that code.
  std::vector<double> numbers;
};

} // namespace warplint

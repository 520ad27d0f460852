// Turns a string into a parsed unit, as clangd's `TestTU` does.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/program/UnitIndex.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <gtest/gtest.h>

namespace warplint {

class TestUnit {
public:
  /// Calls `test` while the AST of the CUDA source is alive.
  static void parse(llvm::StringRef code, llvm::function_ref<void(const TestUnit &)> test);

  /// The definition of that name, with its body; for a template, its first instance.
  const clang::FunctionDecl &function(llvm::StringRef name) const;
  /// The first statement of its kind in the function.
  template <typename Node> const Node &first(llvm::StringRef name) const {
    const auto found = clang::ast_matchers::match(
        clang::ast_matchers::findAll(clang::ast_matchers::stmt().bind("each")), *function(name).getBody(), unit.ast);
    for (const clang::ast_matchers::BoundNodes &nodes : found)
      if (const auto *node = nodes.getNodeAs<Node>("each"))
        return *node;
    llvm::reportFatalUsageError("no such statement in " + name);
  }

  ParsedUnit &unit;
  const UnitIndex index;
};

} // namespace warplint

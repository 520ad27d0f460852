// Rewrites code that one thread ran for a group of lanes, which all start with that thread's variables. They share some
// loops, combine their sums with shuffles, and leave what else the code stores to the first of them.
#pragma once

#include "checks/fix/SharedLoop.h"

namespace warplint {

class LaneSharing {
public:
  static constexpr int64_t kWarp = 32;

  /// `lane` is code for a thread's place in its group, and may be unsigned.
  LaneSharing(const clang::FunctionDecl &kernel, std::vector<SharedLoop> loops, int64_t lanes, std::string lane,
              Editor &editor);

  /// Fails where a store cannot be left to one lane.
  bool rewriteStatement(const clang::Stmt &stmt, const clang::Stmt *parent = nullptr);

private:
  bool startsAtZero(const clang::VarDecl &sum, const clang::Stmt &loop, const clang::CompoundStmt &block) const;
  bool onlyStores(const clang::IfStmt &branch);
  bool precedesElse(const clang::Stmt &stmt);
  bool insertAhead(const clang::Stmt &whole, const clang::CompoundStmt &block, const std::string &line);
  bool share(const SharedLoop &shared, const clang::Stmt *parent);

  Editor &editor;
  const clang::FunctionDecl &kernel;
  clang::ASTContext &ast;
  Forms forms{ast};
  const std::vector<SharedLoop> loops;
  const int64_t lanes;
  const std::string lane, offset, indent;
  unsigned newSums = 0;
};

} // namespace warplint

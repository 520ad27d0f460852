// The least and the greatest value of an integer expression, on every path and in every iteration of a loop.
//
// Guarantees: the true value lies in the interval, which is a single number where all inputs are.
// Assumes: signed arithmetic does not overflow.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>

#include <map>

namespace warplint {

struct Interval {
  /// Far enough from the ends of 64 bits for sums to be exact.
  static constexpr int64_t kFar = int64_t{1} << 61;

  int64_t least = -kFar, greatest = kFar;

  bool isWithin(int64_t from, int64_t to) const { return from <= least && greatest <= to; }
  std::optional<int64_t> single() const { return least == greatest ? std::optional(least) : std::nullopt; }
};

class Bounds {
public:
  explicit Bounds(const clang::FunctionDecl &function);

  /// Narrowed by the conditions that hold where `expr` stands.
  Interval of(const clang::Expr &expr);
  /// Whether the function only reads the variable, once it is initialised.
  bool isOnlyRead(const clang::VarDecl &variable) const { return !changes.contains(&variable); }

  /// The values of parameters and of builtin variables, by names such as `n` and `threadIdx.x`.
  std::map<std::string, Interval> given;

private:
  struct Guard {
    const clang::Expr *subject;
    clang::BinaryOperatorKind comparison;
    const clang::Expr *limit;
  };

  void addGuards(const clang::Expr *condition, bool holds);
  void addGuardsAround(const clang::Stmt &stmt);
  /// Unset for what may change between two readings, on which no guard holds.
  std::optional<Interval> evaluate(const clang::Expr &expr);
  std::optional<Interval> compute(const clang::Expr &expr);
  std::optional<Interval> ofVariable(const clang::VarDecl &variable);
  std::optional<Interval> ofCounter(const clang::VarDecl &variable);

  const clang::ASTContext &ast;
  const clang::ParentMap parents;
  /// Each use of a variable that is not a plain read.
  llvm::DenseMap<const clang::VarDecl *, std::vector<const clang::Stmt *>> changes;
  std::vector<Guard> guards;
  unsigned depth = 0;
};

/// Calls `visit` with `root` and each statement under it.
void forEachStmt(const clang::Stmt *root, llvm::function_ref<void(const clang::Stmt &)> visit);

/// The statement behind any `case` and `default` labels.
const clang::Stmt *withoutLabels(const clang::Stmt *stmt);

} // namespace warplint

// Reads host code forwards, up to a call, and gives the values of expressions there as terms.
//
// Nothing is executed: both arms of a branch are merged into a selection, and a variable that a loop or an unknown
// function may change becomes a new unknown.
#pragma once

#include "checks/ast/Facts.h"
#include "checks/launch/ByOffset.h"
#include "checks/launch/Terms.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace warplint {

/// A part of a variable or, with no variable, of the object under construction.
struct Slot {
  const clang::VarDecl *variable;
  int64_t offset;
};

struct HostValue {
  /// The object's known scalars.
  ByOffset<TermId> scalars;
  /// What a function pointer may point to.
  llvm::SmallSetVector<const clang::FunctionDecl *, 1> functions;
  /// What a pointer, or an array of pointers, points to.
  ByOffset<Slot> pointees;
};

class HostEvaluator {
public:
  explicit HostEvaluator(Facts &facts) : facts(facts), context(facts.ast) {}

  /// Reads `function` up to `call`. Its parameters are unknown unless `enter` bound them.
  void advanceTo(const clang::FunctionDecl &function, const clang::Expr &call);
  /// Binds the parameters of the function that `call` calls.
  void enter(const clang::CallExpr &call, const clang::FunctionDecl &callee);

  HostValue evaluate(const clang::Expr *expr);
  TermId scalar(const clang::Expr *expr);
  ScalarType scalarType(clang::QualType type) { return facts.layoutOf(type).scalar; }
  /// The slot's object, from the slot to its end.
  HostValue valueFrom(Slot slot);
  /// Empty where it is not known what the pointer points to.
  HostValue pointeeOf(const HostValue &pointer);

  Terms terms;
  /// What holds where the evaluator stands: the conditions of branches taken, and of assertions passed.
  std::vector<TermId> conditions;
  /// The unknowns that stand for the outermost function's parameters.
  std::vector<TermId> parameters;
  /// What `clSetKernelArg` has set, by the kernel's handle and the argument's index.
  std::map<const clang::Decl *, std::map<int64_t, HostValue>> kernelArguments;

private:
  /// Every branch copies them, so the values are shared.
  using Variables = llvm::MapVector<const clang::VarDecl *, std::shared_ptr<const HostValue>>;
  struct Return {
    TermId condition;
    HostValue value;
  };

  // Statements. Those that return a bool say whether the target was reached.
  bool walk(const clang::Stmt *stmt);
  bool walkIf(const clang::IfStmt &branch);
  bool walkLoop(const clang::Stmt &loop, const clang::Stmt *init, const clang::Expr *condition,
                const clang::Stmt *body);
  /// For a counter that doubles or halves from a constant, one value that it takes: a sample would be no power of two.
  std::optional<TermId> typicalIteration(const clang::BinaryOperator &update, const clang::Expr *condition);
  bool walkSwitch(const clang::SwitchStmt &choice);
  bool walkExpression(const clang::Expr &expr);
  bool findPath(const clang::Stmt *stmt);
  void forgetWrites(const clang::Stmt *stmt);
  void forget(const clang::Expr *object);
  /// Forgets the variable that a local pointer leads into.
  void forgetPointee(const clang::Expr *pointer);
  void assume(TermId condition);
  /// Gives the variables their values in `other` where `condition` holds.
  void join(TermId condition, const Variables &other);

  // Expressions.
  /// Null stands for the object under construction. The reference holds until the variable is next set.
  const HostValue &valueOf(const clang::VarDecl *variable);
  void set(const clang::VarDecl *variable, HostValue value);
  void setPart(Slot slot, const HostValue &part);
  HostValue evaluateCast(const clang::CastExpr &cast);
  HostValue evaluateUnary(const clang::UnaryOperator &unary);
  HostValue evaluateBinary(const clang::BinaryOperator &binary);
  HostValue evaluateCall(const clang::CallExpr &call);
  HostValue evaluateList(const clang::InitListExpr &list);
  HostValue evaluateConstruction(const clang::CXXConstructExpr &construction);
  std::optional<TermId> evaluateMath(const clang::CallExpr &call, llvm::StringRef name);
  std::optional<HostValue> evaluateInline(const clang::CallExpr &call);
  HostValue evaluateByName(const clang::Expr &expr);
  TermId arithmetic(const clang::BinaryOperator &binary, Op op);
  std::optional<Slot> slotOf(const clang::Expr *expr);
  void assign(const clang::Expr *object, const HostValue &value);
  HostValue unknown(clang::QualType type);
  HostValue merged(TermId condition, const HostValue &ifTrue, const HostValue &ifFalse);
  HostValue part(const HostValue &whole, int64_t offset, clang::QualType type);

  Facts &facts;
  const clang::ASTContext &context;
  Variables variables;
  /// Values that are read but not followed, such as `tensor->size[0]`, by their spelling in the current function.
  std::map<std::string, HostValue> spelled;
  const clang::Expr *target = nullptr;
  /// The statements around the target.
  llvm::DenseSet<const clang::Stmt *> path;
  std::vector<Return> returns;
  unsigned depth = 0;
  bool isConstructing = false;
};

/// Copies `part` into `whole` at `offset`.
void embed(HostValue &whole, int64_t offset, const HostValue &part);

} // namespace warplint

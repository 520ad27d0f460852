#include "checks/fix/CodeToReach.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/program/Offload.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

using namespace clang;

namespace warplint {
namespace {

class Collector {
public:
  explicit Collector(const FunctionDecl &kernel) : forms(kernel.getASTContext()) { enter(kernel, true); }

  std::vector<const Stmt *> code;
  std::set<double> numbers;

private:
  void enter(const FunctionDecl &function, bool hasKernelsVariables) {
    const llvm::SaveAndRestore own(countsVariables, hasKernelsVariables);
    if (entered.insert(&function).second)
      collectArm(function.getBody());
  }

  /// Code that may be skipped while what stands around it runs. Returns whether what follows it can run.
  bool collectArm(const Stmt *stmt) {
    // A call that does not return ends the kernel with an error.
    const auto *block = dyn_cast_or_null<CompoundStmt>(stmt);
    const Stmt *last = block && !block->body_empty() ? block->body_back() : stmt;
    if (!stmt || (isa<Expr>(last) && alwaysJumps(last)))
      return true;
    if (isa<Expr, DeclStmt, ReturnStmt>(stmt))
      if (const Effects effects = Effects::of(*stmt, forms);
          !effects.accesses.empty() || effects.isSeen() || (countsVariables && effects.changesVariable()))
        code.push_back(stmt);
    return collect(*stmt);
  }

  bool collectBranch(const Expr &condition, const Stmt *first, const Stmt *second) {
    if (bool holds = false; !condition.isValueDependent() && condition.EvaluateAsBooleanCondition(holds, forms.ast))
      return collectArm(holds ? first : second);
    collect(condition);
    collectArm(first);
    collectArm(second);
    return true;
  }

  bool collect(const Stmt &stmt) {
    if (const auto *branch = dyn_cast<IfStmt>(&stmt); branch && branch->getCond())
      return collectBranch(*branch->getCond(), branch->getThen(), branch->getElse());
    if (const auto *choice = dyn_cast<ConditionalOperator>(&stmt))
      return collectBranch(*choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    const auto *binary = dyn_cast<BinaryOperator>(&stmt);
    if (binary && binary->isLogicalOp()) {
      const bool isAnd = binary->getOpcode() == BO_LAnd;
      return collectBranch(*binary->getLHS(), isAnd ? binary->getRHS() : nullptr, isAnd ? nullptr : binary->getRHS());
    }
    if (const auto *choice = dyn_cast<SwitchStmt>(&stmt);
        isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(stmt) || (choice && constantOf(*choice->getCond(), forms.ast)))
      return true;
    if (const auto *label = dyn_cast<CaseStmt>(&stmt))
      noteNumber(*label->getLHS());
    if (binary && binary->isComparisonOp()) {
      noteNumber(*binary->getLHS());
      noteNumber(*binary->getRHS());
    }
    if (const auto *call = dyn_cast<CallExpr>(&stmt))
      if (const std::optional<Activation> inner = Activation::of(*call, nullptr); inner && !isBuiltIn(*inner->callee))
        enter(*inner->callee, isLambdaCallOperator(inner->callee));
    return collectChildren(stmt);
  }

  bool collectChildren(const Stmt &stmt) {
    bool goesOn = true;
    for (const Stmt *child : stmt.children()) {
      goesOn |= isa_and_nonnull<SwitchCase, LabelStmt>(child);
      if (!child || !goesOn)
        continue;
      // The last child of a loop or a label is its statement.
      const bool isStatement =
          isa<CompoundStmt>(stmt) || (!isa<Expr, DeclStmt, ReturnStmt, DoStmt>(stmt) &&
                                      child == *std::next(stmt.child_begin(), llvm::range_size(stmt.children()) - 1));
      goesOn = isStatement ? collectArm(child) : collect(*child);
    }
    return isa<CompoundStmt>(stmt) ? goesOn : !isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(stmt);
  }

  void noteNumber(const Expr &side) {
    constexpr double kLargest = 1e9;
    const std::optional<int64_t> bits = side.getType()->isArithmeticType() ? constantOf(side, forms.ast) : std::nullopt;
    const double number = bits ? toReal(convert(*bits, scalarTypeOf(side.getType(), forms.ast), kDouble)) : 0;
    if (number != 0 && std::abs(number) < kLargest)
      numbers.insert({number, number - 1, number + 1});
  }

  Forms forms;
  llvm::DenseSet<const FunctionDecl *> entered;
  bool countsVariables = true;
};

} // namespace

CodeToReach::CodeToReach(const FunctionDecl &kernel) {
  Collector collector(authorOf(kernel));
  code = std::move(collector.code);
  numbers.assign(collector.numbers.begin(), collector.numbers.end());
}

} // namespace warplint

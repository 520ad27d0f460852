// A block's tree of sums, whose last rounds need only its first warp.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

const BinaryOperator *asBinary(const Stmt *stmt) {
  return isa_and_nonnull<Expr>(stmt) ? dyn_cast<BinaryOperator>(cast<Expr>(stmt)->IgnoreParenImpCasts()) : nullptr;
}

const VarDecl *variableIn(const Expr &expr) { return variableNamedBy(*expr.IgnoreParenImpCasts()); }

bool isBarrier(const Stmt &stmt) { return builtinNameOf(dyn_cast<CallExpr>(&stmt)) == "__syncthreads"; }

/// The counter of a loop that halves it while it is positive; null for any other loop.
const VarDecl *halvedBy(const ForStmt &loop, const ASTContext &ast) {
  const BinaryOperator *step = asBinary(loop.getInc()), *test = asBinary(loop.getCond());
  const VarDecl *counter = step && step->isAssignmentOp() ? variableIn(*step->getLHS()) : nullptr;
  if (!counter || !loop.getCond() || !counter->hasLocalStorage() || !counter->getType()->isIntegerType())
    return nullptr;
  const BinaryOperator *half = step->isCompoundAssignmentOp() ? step : asBinary(step->getRHS());
  const bool halves =
      half && variableIn(*half->getLHS()) == counter &&
      constantOf(*half->getRHS(), ast) == (llvm::is_contained({BO_Shr, BO_ShrAssign}, half->getOpcode())   ? 1
                                           : llvm::is_contained({BO_Div, BO_DivAssign}, half->getOpcode()) ? 2
                                                                                                           : INT64_MIN);
  const bool isPositive = test && variableIn(*test->getLHS()) == counter &&
                          llvm::is_contained({BO_GT, BO_GE}, test->getOpcode()) &&
                          llvm::is_contained({0, 1}, constantOf(*test->getRHS(), ast));
  return halves && isPositive ? counter : nullptr;
}

/// Whether the threads from `counter` on get nothing to do of it.
bool isForThreadsBelow(const VarDecl &counter, const Stmt &stmt, Forms &forms) {
  const auto *branch = dyn_cast<IfStmt>(&stmt);
  const BinaryOperator *test =
      branch && !branch->getElse() && !branch->getInit() ? asBinary(branch->getCond()) : nullptr;
  while (test && test->getOpcode() == BO_LAnd)
    test = asBinary(test->getLHS());
  const Effects effects = Effects::of(stmt, forms);
  return test && test->getOpcode() == BO_LT && variableIn(*test->getRHS()) == &counter &&
         forms.numberOf(*test->getLHS()) == Polynomial::symbol(Forms::symbolOf(Forms::ThreadIndex)) &&
         !effects.isOpaque && !effects.synchronises && !effects.changed.contains(&counter) && !jumpsOutOf(stmt).any();
}

/// Whether some launch that runs it may have a block of several rows, which work together.
bool mayHaveRows(const Draft &draft) {
  return &draft.function != &draft.kernel ||
         llvm::any_of(Reach(draft.kernel).functions, [](const FunctionDecl *function) {
           return function->hasBody() && llvm::any_of(std::array{1U, 2U}, [&](unsigned axis) {
                    return !readsOf(Forms::ThreadIndex, axis, *function->getBody()).empty();
                  });
         });
}

} // namespace

bool isTree(const ForStmt &loop, const ASTContext &ast) {
  const VarDecl *counter = halvedBy(loop, ast);
  const std::vector<const Stmt *> body = statementsOf(*loop.getBody());
  Forms forms(ast);
  return counter && body.size() > 1 && (isBarrier(*body.front()) || isBarrier(*body.back())) &&
         llvm::all_of(llvm::ArrayRef(body).slice(isBarrier(*body.front()) ? 1 : 0, body.size() - 1),
                      [&](const Stmt *stmt) { return isForThreadsBelow(*counter, *stmt, forms); });
}

void bindLastRoundsToFirstWarp(Draft &draft, const ForStmt &loop) {
  require(isTree(loop, draft.ast), Refusal::OtherForm);
  draft.requireShuffles();
  draft.requireWholeText();
  draft.tolerate(BuildDependence::Settable);

  const VarDecl *counter = halvedBy(loop, draft.ast);
  const std::vector<const Stmt *> body = statementsOf(*loop.getBody());
  const bool waitsFirst = isBarrier(*body.front());
  Writer &text = draft.text;
  Lines wait{llvm::formatv("if ({0} > 32{1}) __syncthreads();", counter->getName(),
                           mayHaveRows(draft) ? " || blockDim.y * blockDim.z > 1" : ""),
             "else if (threadIdx.x < 32) __syncwarp(); // Only the first warp has work left."};
  // A counter that outlives the loop must end as it did.
  if (declares(loop, *counter))
    wait.emplace_back("else break;");
  if (waitsFirst) {
    text.editor.removeLines(*body.front());
    text.surround(*body.back(), *body.back(), {}, wait);
  } else {
    text.replace(*body.back(), *body.back(), wait);
  }
  text.surround(loop, loop, waitsFirst ? Lines{"__syncthreads();"} : Lines(), {"__syncthreads();"});
}

} // namespace warplint::steps

// Recipes that shorten a kernel's divisions and functions.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/recipes/Recipes.h"

namespace warplint::recipes {
namespace {

using namespace clang;
using namespace steps;

/// The statements whose divisions and functions of floats run often, compared with the others.
std::vector<const Stmt *> busyStatementsOf(const Planner &planner) {
  constexpr double kLeastShare = 1.0 / 32;
  std::map<const Stmt *, double> runs;
  double most = 0;
  for (const Trace &trace : planner.run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Arithmetic && event.operands >= Operands::Float && event.statement != kNoSite &&
          (isDivision(event.operation) || event.operation >= Operation::Power))
        most = std::max(most, runs[planner.view.site(event.statement).stmt] += event.weight);
  std::erase_if(runs, [&](const auto &own) { return own.second < kLeastShare * most; });
  return {llvm::make_first_range(runs).begin(), llvm::make_first_range(runs).end()};
}

/// Their operations whose text can be changed, each after those inside it.
std::vector<const Expr *> operationsIn(llvm::ArrayRef<const Stmt *> statements, const ASTContext &ast) {
  const Editor editor(ast);
  llvm::SetVector<const Expr *> found;
  for (const Stmt *statement : statements)
    forEachStmt(statement, [&](const Stmt &part) {
      const auto *binary = dyn_cast<BinaryOperator>(&part);
      if ((binary ? binary->getOpcode() == BO_Div || binary->getOpcode() == BO_DivAssign : isa<CallExpr>(part)) &&
          isUserCode(part.getBeginLoc(), ast) && editor.canEdit(part.getSourceRange()) &&
          (!binary || binary->getOperatorLoc().isFileID()) && !constantOf(cast<Expr>(part), ast))
        found.insert(cast<Expr>(&part));
    });
  std::vector<const Expr *> operations(found.begin(), found.end());
  const SourceManager &sources = ast.getSourceManager();
  llvm::sort(operations, [&](const Expr *a, const Expr *b) {
    return a->getEndLoc() != b->getEndLoc() ? sources.isBeforeInTranslationUnit(a->getEndLoc(), b->getEndLoc())
                                            : sources.isBeforeInTranslationUnit(b->getBeginLoc(), a->getBeginLoc());
  });
  // A helper's instances have one text.
  operations.erase(
      llvm::unique(operations, [](const Expr *a, const Expr *b) { return a->getSourceRange() == b->getSourceRange(); }),
      operations.end());
  return operations;
}

} // namespace

void fastArithmetic(Planner &planner) {
  const std::vector<const Expr *> operations = operationsIn(busyStatementsOf(planner), planner.view.ast());
  // The first instance decides for all.
  std::map<const Expr *, bool> isShared;
  const auto shorten = [&](Draft &draft, bool approximates) {
    for (const Expr *written : operations) {
      const Expr &operation = draft.ownOfAny(*written);
      const auto *call = dyn_cast<CallExpr>(&operation);
      const auto *division = dyn_cast<BinaryOperator>(&operation);
      if (division && isShared.try_emplace(written, sharesReciprocal(operation, draft)).first->second) {
        replaceWithReciprocal(draft, *division);
      } else if (approximates && builtinNameOf(call).starts_with("pow") && isWholePower(*call, draft.ast)) {
        // Its base may be negative.
        if (!hasOpenType(operation, draft))
          replaceWithProducts(draft, *call);
      } else if (approximates && hasApproximation(*written) && !draft.functionOf(operation).isConstexpr() &&
                 (!division || !constantOf(*division->getRHS(), draft.ast))) {
        replaceWithApproximation(draft, operation);
      }
    }
    require(!draft.plan.assumptions.empty(), Refusal::OtherForm);
    if (approximates && !draft.plan.assumptions.contains(Assumption::LowerPrecision))
      draft.plan.action = "multiply in place of powers and divisions";
  };
  planner.plan("multiply by reciprocals", [&](Draft &draft) { shorten(draft, false); });
  planner.plan("use the GPU's fast divisions and functions", [&](Draft &draft) { shorten(draft, true); });
}

} // namespace warplint::recipes

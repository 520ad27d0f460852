// Recipes for SYCL kernels that are lambdas.
#include "checks/ast/Bounds.h"
#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Offload.h"
#include "checks/recipes/Recipes.h"

#include <clang/AST/ASTLambda.h>

using namespace clang;

namespace warplint::recipes {
namespace {

bool names(const Expr *expr, const ValueDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(expr ? expr->IgnoreParenImpCasts() : nullptr);
  return name && name->getDecl() == variable;
}

/// Null unless the kernel is a lambda of SYCL's.
const CXXMethodDecl *lambdaOf(const FunctionDecl &kernel) {
  const FunctionDecl &author = authorOf(kernel);
  return isAnnotated(kernel, "warplint.sycl") && isLambdaCallOperator(&author) ? cast<CXXMethodDecl>(&author) : nullptr;
}

/// The 0 of `id[0]`, `item.get_id(0)` or `item.get_global_id(0)`.
const IntegerLiteral *dimensionIn(const Stmt &stmt, const ValueDecl *item) {
  const auto *method = dyn_cast<CallExpr>(&stmt);
  const auto *member = method ? dyn_cast<MemberExpr>(method->getCallee()->IgnoreImpCasts()) : nullptr;
  const auto *subscript = dyn_cast<CXXOperatorCallExpr>(&stmt);
  const bool asks = member && method->getNumArgs() == 1 && method->getDirectCallee() &&
                    llvm::is_contained({"get", "get_id", "get_global_id"}, plainName(*method->getDirectCallee()));
  const Expr *dimension = asks && names(member->getBase(), item) ? method->getArg(0)
                          : subscript && subscript->getOperator() == OO_Subscript && names(subscript->getArg(0), item)
                              ? subscript->getArg(1)
                              : nullptr;
  return dimension ? dyn_cast<IntegerLiteral>(dimension->IgnoreImpCasts()) : nullptr;
}

/// Whether the range, which is the kernel's second argument, is square whatever the host's sizes are.
bool isSquare(const Launch *launch) {
  if (!launch || launch->arguments.size() < 2 || launch->arguments[1].size() != 2)
    return false;
  const Terms &terms = launch->terms;
  const TermId rows = launch->arguments[1].begin()->second, columns = std::next(launch->arguments[1].begin())->second;
  return terms.constantValue(rows) ? terms.constantValue(rows) == terms.constantValue(columns)
                                   : terms.bareUnknown(rows) && terms.bareUnknown(rows) == terms.bareUnknown(columns);
}

} // namespace

void swappedDimensions(Planner &planner) {
  const CXXMethodDecl *written = lambdaOf(planner.kernel);
  if (!written || written->getNumParams() != 1 || !planner.run.syncs.empty())
    return;
  planner.planIn(*written, "swap the two ids", [&](Draft &draft) {
    draft.tolerate(BuildDependence::Settable);
    require(llvm::all_of(draft.original.variants, [](const Variant &variant) { return isSquare(variant.launch); }),
            Refusal::BlockShape);
    const FunctionDecl &lambda = draft.function;
    size_t swapped = 0;
    forEachStmt(lambda.getBody(), [&](const Stmt &stmt) {
      if (const IntegerLiteral *dimension = dimensionIn(stmt, lambda.getParamDecl(0))) {
        draft.text.rewrite(*dimension, dimension->getValue().isZero() ? "1" : "0");
        ++swapped;
      }
    });
    require(swapped == usesIn(lambda.getBody(), *lambda.getParamDecl(0)), Refusal::KnowsItsPlace);
    draft.assume(Assumption::BlockStaysSquare, "range");
    draft.plan.movesItems = true;
  });
}

void paddedAccessor(Planner &planner) {
  const CXXMethodDecl *lambda = lambdaOf(planner.kernel);
  if (!lambda)
    return;
  const std::string &name = planner.view.region(planner.run.accesses.at(planner.finding->sites.front()).region).name;
  const auto *capture = llvm::find_if(lambda->getParent()->captures(), [&](const LambdaCapture &own) {
    return own.capturesVariable() && plainName(*own.getCapturedVar()) == name;
  });
  const auto *tile =
      capture == lambda->getParent()->captures_end() ? nullptr : dyn_cast<VarDecl>(capture->getCapturedVar());
  const auto *made = tile && tile->hasInit() ? dyn_cast<CXXConstructExpr>(tile->getInit()->IgnoreImplicit()) : nullptr;
  const auto *range = made && made->getNumArgs() > 1
                          ? dyn_cast<CXXConstructExpr>(made->getArg(0)->IgnoreUnlessSpelledInSource())
                          : nullptr;
  if (!range || range->getNumArgs() < 2)
    return;

  // A subscript goes by the accessor's own row length. A pointer or a size that is taken from it would change.
  size_t subscripts = 0;
  forEachStmt(lambda->getBody(), [&](const Stmt &stmt) {
    const auto *call = dyn_cast<CXXOperatorCallExpr>(&stmt);
    subscripts += call && call->getOperator() == OO_Subscript && names(call->getArg(0), tile) ? 1 : 0;
    if (const auto *address = dyn_cast<UnaryOperator>(&stmt); address && address->getOpcode() == UO_AddrOf)
      subscripts -= usesIn(address, *tile);
  });
  const Expr *row = range->getArg(range->getNumArgs() - 1)->IgnoreImplicit();
  const bool isPlain = !isa<BinaryOperator, ConditionalOperator>(row);
  planner.planIn(*lambda, "pad each row of `" + name + "` by 1 element", [&](Draft &draft) {
    draft.tolerate(BuildDependence::Settable);
    require(subscripts == usesIn(lambda->getBody(), *tile), Refusal::IrregularUse);
    draft.text.editor.wrap(row->getSourceRange(), isPlain ? "" : "(", isPlain ? " + 1" : ") + 1");
    draft.assume(Assumption::IndicesInRow);
    draft.assume(Assumption::SharedRoom);
  });
}

} // namespace warplint::recipes

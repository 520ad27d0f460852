// Rewrites of SYCL kernels that are lambdas.
#include "checks/ast/Bounds.h"
#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/program/Offload.h"

#include <clang/AST/ASTLambda.h>

using namespace clang;

namespace warplint {
namespace {

bool names(const Expr *expr, const ValueDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(expr ? expr->IgnoreParenImpCasts() : nullptr);
  return name && name->getDecl() == variable;
}

size_t countUses(const Stmt *code, const ValueDecl *variable) {
  size_t uses = 0;
  forEachStmt(code,
              [&](const Stmt &stmt) { uses += isa<DeclRefExpr>(stmt) && names(cast<Expr>(&stmt), variable) ? 1 : 0; });
  return uses;
}

/// The kernel's lambda, if the finding may be fixed in it.
const CXXMethodDecl *lambdaToFix(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  const FunctionDecl &author = authorOf(view.kernel);
  const bool suits = isAnnotated(view.kernel, "warplint.sycl") && finding.severity == Severity::Warning &&
                     isLambdaCallOperator(&author) && !dependsOnDisabledCode(author, surroundings);
  return suits ? cast<CXXMethodDecl>(&author) : nullptr;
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

std::optional<Proposal> swapDimensions(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings) {
  const CXXMethodDecl *lambda = lambdaToFix(view, finding, surroundings);
  if (!lambda || lambda->getNumParams() != 1 || !view.exploration.plainRuns().front().syncs.empty() ||
      !llvm::all_of(surroundings.variantsThatRun(*lambda),
                    [](const Variant &variant) { return isSquare(variant.launch); }))
    return std::nullopt;
  Editor editor(view.ast());
  size_t swapped = 0;
  forEachStmt(lambda->getBody(), [&](const Stmt &stmt) {
    if (const IntegerLiteral *dimension = dimensionIn(stmt, lambda->getParamDecl(0))) {
      editor.replace(dimension->getSourceRange(), dimension->getValue().isZero() ? "1" : "0");
      ++swapped;
    }
  });
  const std::optional<std::vector<Edit>> edits = editor.finish();
  if (!edits || swapped != countUses(lambda->getBody(), lambda->getParamDecl(0)))
    return std::nullopt;
  return Proposal{
      .fix = {"swap the two ids, which needs a square range", false, *edits}, .isProved = true, .movesItems = true};
}

std::optional<Proposal> padLocalAccessor(const KernelView &view, const Finding &finding,
                                         const Surroundings &surroundings) {
  const CXXMethodDecl *lambda = lambdaToFix(view, finding, surroundings);
  if (!lambda)
    return std::nullopt;
  const SiteId site = finding.sites.front();
  const std::string &name = view.region(view.exploration.witnessOf(site).accesses.at(site).region).name;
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
    return std::nullopt;

  // A subscript goes by the accessor's own row length. A pointer or a size that is taken from it would change.
  size_t subscripts = 0;
  forEachStmt(lambda->getBody(), [&](const Stmt &stmt) {
    const auto *call = dyn_cast<CXXOperatorCallExpr>(&stmt);
    subscripts += call && call->getOperator() == OO_Subscript && names(call->getArg(0), tile) ? 1 : 0;
    if (const auto *address = dyn_cast<UnaryOperator>(&stmt); address && address->getOpcode() == UO_AddrOf)
      subscripts -= countUses(address, tile);
  });
  const Expr *row = range->getArg(range->getNumArgs() - 1)->IgnoreImplicit();
  const bool isPlain = !isa<BinaryOperator, ConditionalOperator>(row);
  Editor editor(view.ast());
  editor.wrap(row->getSourceRange(), isPlain ? "" : "(", isPlain ? " + 1" : ") + 1");
  const std::optional<std::vector<Edit>> edits = editor.finish();
  if (!edits || subscripts != countUses(lambda->getBody(), tile))
    return std::nullopt;
  return Proposal{
      .fix = {"pad each row of `" + name +
                  "` by 1 element, which assumes that no index leaves its row and that there is local memory to spare",
              false, *edits},
      .isProved = true};
}

} // namespace warplint

#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/resources/Promotion.h"

namespace warplint {
using namespace clang;
namespace {

/// Floats reach from 1e-38 to 3e38. Constants that scale a value by more than this leave too little of that to the
/// data.
constexpr double kMostDecades = 30;

bool keepsRange(const Promotion &promotion, const ASTContext &ast) {
  double decades = 0;
  for (const Expr *constant : promotion.constants)
    if (const double value = toReal(*constantOf(*constant, ast)); value != 0)
      decades += std::abs(std::log10(std::abs(value)));
  return decades <= kMostDecades;
}

/// Whether some instance computes this text in `double` on purpose, or a disabled definition of a type would.
bool isDoubleElsewhere(const Expr &narrowing, const KernelView &view, const Surroundings &surroundings) {
  const auto holdsText = [&](const FunctionDecl *function) {
    return function->hasBody() && function->getBody()->getSourceRange().fullyContains(
                                      view.ast().getSourceManager().getExpansionLoc(narrowing.getBeginLoc()));
  };
  const Reach reach(view.kernel);
  const auto *found = llvm::find_if(reach.functions, holdsText);
  if (found == reach.functions.end() || dependsOnDisabledCode(**found, surroundings))
    return true;
  if (!(*found)->isTemplateInstantiation())
    return false;
  bool isDouble = isSharedWithOtherUnits(**found);
  for (const Variant &variant : surroundings.variantsThatRun(**found))
    for (const Reach other(*variant.kernel);
         const FunctionDecl *instance : llvm::make_filter_range(other.functions, holdsText)) {
      bool narrows = false;
      forEachStmt(instance->getBody(), [&](const Stmt &stmt) {
        narrows |= stmt.getStmtClass() == narrowing.getStmtClass() &&
                   stmt.getSourceRange() == narrowing.getSourceRange() && !cast<Expr>(stmt).getType()->isDoubleType() &&
                   Promotion(cast<Expr>(stmt), view.ast()).isAccidental();
      });
      isDouble |= !narrows;
    }
  return isDouble;
}

void makeFloat(const Expr &constant, Editor &editor) {
  const auto *sign = dyn_cast<UnaryOperator>(&constant);
  if (isa<FloatingLiteral>(sign ? *sign->getSubExpr() : constant) && !constant.getEndLoc().isMacroID())
    editor.wrap(constant.getSourceRange(), "", "f");
  else
    editor.wrap(constant.getSourceRange(), "float(", ")");
}

} // namespace

std::optional<Proposal> makeConstantsFloat(const KernelView &view, const Finding &finding,
                                           const Surroundings &surroundings) {
  Editor editor(view.ast());
  for (const SiteId site : finding.sites) {
    const Expr &narrowing = *cast<Expr>(view.site(site).stmt);
    const Promotion promotion(narrowing, view.ast());
    if (!keepsRange(promotion, view.ast()) || isDoubleElsewhere(narrowing, view, surroundings))
      return std::nullopt;
    for (const Expr *constant : promotion.constants)
      makeFloat(*constant, editor);
  }
  return propose({.fix = {"make the constants floats, which changes the rounding and assumes that every value is "
                          "within the range of floats"},
                  .isProved = true},
                 editor);
}

} // namespace warplint

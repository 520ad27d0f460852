#include "checks/facts/Items.h"

#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"
#include "checks/facts/ThreadPlace.h"

namespace warplint {
namespace {

using namespace clang;

std::optional<unsigned> axisOf(const Expr &index, Forms &forms) {
  if (!index.getType()->isIntegerType() || sizeOf(index.getType(), forms.ast) < 4)
    return std::nullopt;
  const Polynomial form = forms.numberOf(index);
  for (const unsigned axis : llvm::seq(3U))
    if (form == flatIndex(axis) || (axis == 0 && form == linearIndex()))
      return axis;
  return std::nullopt;
}

bool isSameEverywhere(const Expr &count, Forms &forms) {
  return !forms.numberOf(count).anySymbol([&](Symbol symbol) {
    const Forms::Meaning &meaning = forms.meaningOf(symbol);
    return symbol < Forms::symbolOf(Forms::kBuiltins) || meaning.isUnknown ||
           llvm::any_of(meaning.variables, [](const VarDecl *variable) { return !isa<ParmVarDecl>(variable); });
  }) && !readsBuiltin(count, forms);
}

/// Reads a condition that must be `outcome` for a thread to go on.
void readTest(const Expr &condition, bool outcome, Items &items, Forms &forms) {
  const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
  if (test && test->getOpcode() == (outcome ? BO_LAnd : BO_LOr)) {
    readTest(*test->getLHS(), outcome, items, forms);
    readTest(*test->getRHS(), outcome, items, forms);
    return;
  }
  const BinaryOperatorKind sign = !test || !test->isRelationalOp() ? BO_Comma
                                  : outcome ? test->getOpcode()
                                            : BinaryOperator::negateComparisonOp(test->getOpcode());
  const Expr *count = sign == BO_LT ? test->getRHS() : sign == BO_GT ? test->getLHS() : nullptr;
  const std::optional<unsigned> axis =
      count ? axisOf(sign == BO_LT ? *test->getLHS() : *test->getRHS(), forms) : std::nullopt;
  if (axis && !items.axes[*axis].count && isSameEverywhere(*count, forms))
    items.axes[*axis].count = count->IgnoreImpCasts();
  else
    items.hasOtherTests = true;
}

bool isHarmless(const Stmt &stmt, Forms &forms) {
  const Effects effects = Effects::of(stmt, forms);
  return effects.isPure() && !effects.readsClock && (effects.accesses.empty() || !readsBuiltin(stmt, forms));
}

} // namespace

Items Items::of(const FunctionDecl &kernel, Forms &forms) {
  Items items;
  const std::vector<const Stmt *> all = statementsOf(*kernel.getBody());
  llvm::ArrayRef<const Stmt *> rest = all;
  // Declarations after the last guard belong to the work.
  size_t declared = 0;
  items.work = all;
  while (!rest.empty()) {
    const Stmt &stmt = *rest.consume_front();
    const auto *guard = dyn_cast<IfStmt>(&stmt);
    bool endsHead = false;
    if (const auto *declaration = dyn_cast<DeclStmt>(&stmt); declaration && isHarmless(stmt, forms)) {
      items.declarations.push_back(declaration);
      for (const Decl *decl : declaration->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl); variable && variable->hasInit() &&
                                                            sizeOf(variable->getType(), forms.ast) >= 4 &&
                                                            forms.mutationsOf(kernel).definitionOf(*variable))
          if (const std::optional<unsigned> axis = axisOf(*variable->getInit(), forms);
              axis && !items.axes[*axis].variable) {
            items.axes[*axis].variable = variable;
            endsHead = true;
          }
    } else if (guard && !guard->getElse() && !guard->getInit() && !guard->getConditionVariable() &&
               !guard->isConstexpr() && isHarmless(*guard->getCond(), forms)) {
      const std::vector<const Stmt *> arm = statementsOf(*guard->getThen());
      const bool returns =
          arm.size() == 1 && isa<ReturnStmt>(arm.front()) && !cast<ReturnStmt>(arm.front())->getRetValue();
      Items guarded = items;
      readTest(*guard->getCond(), !returns, guarded, forms);
      if ((!returns && !rest.empty()) ||
          llvm::equal(guarded.axes, items.axes, [](const Axis &a, const Axis &b) { return a.count == b.count; }))
        break;
      items = std::move(guarded);
      items.guards.push_back(guard);
      rest = returns ? rest : llvm::ArrayRef<const Stmt *>();
      items.work = returns ? rest.vec() : arm;
      declared = items.declarations.size();
    } else {
      break;
    }
    if (endsHead) {
      items.work = rest.vec();
      declared = items.declarations.size();
    }
  }
  items.declarations.resize(declared);
  return items;
}

} // namespace warplint

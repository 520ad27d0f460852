#include "checks/facts/Contraction.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/facts/ThreadPlace.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {
namespace {

using namespace clang;

/// What code depends on: a bit for each of the two axes, one for the counter, and one for anything else that varies.
enum : unsigned { kCounter = 4, kUnknown = 8 };

class SliceReader {
public:
  SliceReader(const Contraction &product, Forms &forms) : product(product), forms(forms) {}

  /// `skipped` are parts that do not count.
  unsigned read(const Stmt &code, llvm::ArrayRef<const Expr *> skipped = {}) {
    if (llvm::is_contained(skipped, &code))
      return 0;
    unsigned from = isa<LambdaExpr>(code) ? kUnknown : 0;
    if (const VarDecl *variable = variableNamedBy(code); variable && variable->hasLocalStorage())
      from = readVariable(*variable);
    for (const Stmt *child : code.children())
      from |= child ? read(*child, skipped) : 0;
    return from;
  }

  llvm::SetVector<const VarDecl *> own, common;

private:
  unsigned readVariable(const VarDecl &variable) {
    for (const unsigned axis : {0, 1})
      if (&variable == product.items.axes[axis].variable)
        return 1 << axis;
    if (&variable == product.loop.counter || declares(*product.loop.loop, variable))
      return &variable == product.loop.counter ? kCounter : 0;
    if (!forms.mutationsOf(variable).changesOf(variable).empty() || variable.getType()->isReferenceType())
      return kUnknown;
    if (isa<ParmVarDecl>(variable))
      return 0;
    const Expr *value = variable.getInit();
    const Effects effects = value ? Effects::of(*value, forms) : Effects();
    if (!value || !effects.isPure() || !effects.accesses.empty() || effects.differsByThread ||
        !variable.getType()->isScalarType())
      return kUnknown;
    const unsigned from = read(*value);
    (from == 0 ? common : own).insert(&variable);
    return from;
  }

  const Contraction &product;
  Forms &forms;
};

bool readOperands(Contraction &product, const Effects &whole, llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  const ParallelLoop &loop = product.loop;
  std::vector<const Expr *> skipped = loop.reductions.front().mentions;
  SliceReader rest(product, forms);
  for (const MemoryAccess &load : Effects::of(*loop.loop->getBody(), forms).accesses) {
    const Expr &element = *load.site->IgnoreParenNoopCasts(forms.ast);
    if (llvm::is_contained(skipped, &element))
      continue;
    SliceReader reader(product, forms);
    const unsigned from = reader.read(element);
    const Effects address = Effects::of(element, forms);
    if (!isa<ArraySubscriptExpr>(element) ||
        (!element.getType()->isArithmeticType() && !isShortFloat(element.getType())) ||
        (from != (kCounter | 1) && from != (kCounter | 2)) || whole.mayStoreTo(load.buffer, overlaps) ||
        !address.accesses.empty() || !address.isPure() || !alwaysRuns(*loop.loop->getBody(), element) ||
        llvm::any_of(address.used, [&](const VarDecl *variable) { return declares(*loop.loop->getBody(), *variable); }))
      return false;
    auto operand = llvm::find_if(product.operands, [&](const Contraction::Operand &own) {
      return isSameCode(*own.mentions.front(), element, forms.ast);
    });
    if (operand == product.operands.end())
      operand = product.operands.insert(
          operand, {{},
                    (from & 1) != 0 ? 0U : 1U,
                    load.offset.coefficientOf(forms.symbolOf(*loop.counter)) == Polynomial::constant(load.bytes),
                    {reader.own.begin(), reader.own.end()}});
    operand->mentions.push_back(&element);
    skipped.push_back(&element);
    rest.common.insert_range(reader.common);
  }
  unsigned from = rest.read(*loop.loop->getBody(), skipped);
  for (const Expr *part : {loop.start, loop.bound, product.items.axes[0].count, product.items.axes[1].count})
    from |= !part ? 0 : Effects::of(*part, forms).accesses.empty() ? rest.read(*part) : kUnknown;
  product.common.assign(rest.common.begin(), rest.common.end());
  const auto isOn = [&](unsigned axis) {
    return llvm::any_of(product.operands, [&](const Contraction::Operand &own) { return own.axis == axis; });
  };
  return from == 0 && isOn(0) && isOn(1);
}

} // namespace

std::optional<Contraction> Contraction::of(const FunctionDecl &kernel, llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  const Items items = Items::of(kernel, forms);
  const Stmt &body = *kernel.getBody();
  if (items.hasOtherTests || items.axes[2].count)
    return std::nullopt;
  for (const unsigned axis : {0, 1}) {
    const VarDecl *variable = items.axes[axis].variable;
    if (!variable || forms.numberOf(*variable->getInit()) != flatIndex(axis))
      return std::nullopt;
    for (const Forms::Builtin builtin : {Forms::ThreadIndex, Forms::BlockIndex, Forms::BlockSize, Forms::GridSize})
      if (llvm::any_of(readsOf(builtin, axis, body),
                       [&](const Expr *read) { return !holds(variable->getInit(), *read); }))
        return std::nullopt;
  }
  const Effects whole = Effects::of(body, forms);
  for (const Stmt *stmt : items.work) {
    if (jumpsOutOf(*stmt).any() || whole.isOpaque)
      break;
    const auto *written =
        dyn_cast<ForStmt>(isa<AttributedStmt>(stmt) ? cast<AttributedStmt>(stmt)->getSubStmt() : stmt);
    const auto read = written ? ParallelLoop::read(*written, overlaps, forms) : ParallelLoop::Obstacle::Uncounted;
    const auto *loop = std::get_if<ParallelLoop>(&read);
    if (!loop || loop->carried == Carried::Something || loop->step || loop->isInclusive ||
        loop->reductions.size() != 1 || loop->reductions.front().operation != Reduction::Operation::Sum ||
        jumpsOutOf(*written->getBody()).any())
      continue;
    if (Contraction product{items, *loop}; readOperands(product, whole, overlaps, forms))
      return product;
  }
  return std::nullopt;
}

} // namespace warplint

#include "checks/facts/ThreadPlace.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace warplint {
namespace {

constexpr Symbol kThread = Forms::symbolOf(Forms::ThreadIndex), kBlock = Forms::symbolOf(Forms::BlockIndex),
                 kWidth = Forms::symbolOf(Forms::BlockSize), kBlocks = Forms::symbolOf(Forms::GridSize);

/// Whether its form is made of its operands' forms by sums and products alone.
bool isPolynomial(const Stmt &stmt, const ASTContext &ast) {
  const auto *expr = dyn_cast<Expr>(&stmt);
  if (!expr || expr->isTypeDependent() || !expr->getType()->isIntegerType())
    return false;
  if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    return binary->getLHS()->getType()->isIntegerType() &&
           (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul ||
            (binary->getOpcode() == BO_Shl && constantOf(*binary->getRHS(), ast)));
  const auto *conversion = dyn_cast<CastExpr>(expr);
  return transparentOperand(*expr) ||
         (conversion && (conversion->getCastKind() == CK_LValueToRValue || sizeOf(expr->getType(), ast) >= 4));
}

struct Use {
  const Expr *expr;
  Polynomial form;
};

/// Unset if a builtin is used whole, as where it is passed to a function.
std::optional<std::vector<Use>> usesOfPlace(const FunctionDecl &kernel, Forms &forms) {
  const Mutations &known = forms.mutationsOf(kernel);
  // A definition that is put in wherever its variable is read is judged there.
  llvm::DenseSet<const Stmt *> putIn;
  bool isUsedWhole = false;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    const VarDecl *variable = variableNamedBy(stmt);
    if (variable && builtinOf(*variable)) {
      const auto *member = dyn_cast_or_null<MemberExpr>(known.parents.getParentIgnoreParens(&stmt));
      isUsedWhole |= !member || !isa<FieldDecl>(member->getMemberDecl());
    } else if (variable && variable->isLocalVarDecl() && variable->getType()->isIntegerType()) {
      if (const Expr *definition = known.definitionOf(*variable);
          definition && forms.numberOf(*definition) == forms.numberOf(cast<Expr>(stmt)))
        putIn.insert(definition);
    }
  });
  std::vector<Use> uses;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    const auto *expr = dyn_cast<Expr>(&stmt);
    const Stmt *parent = known.parents.getParent(&stmt);
    if (!expr || expr->isTypeDependent() || !expr->getType()->isIntegerType() || putIn.contains(expr) ||
        (parent && isPolynomial(*parent, forms.ast)))
      return;
    const auto *assignment = dyn_cast_or_null<BinaryOperator>(parent);
    if (!assignment || !putIn.contains(assignment->getRHS()))
      uses.push_back({expr, forms.numberOf(*expr)});
  });
  return isUsedWhole ? std::nullopt : std::optional(uses);
}

/// Whether the values that all threads give the counter are the same however many `size` is.
bool isDealt(const CountedLoop &loop, Symbol index, Symbol size, Forms &forms) {
  const Polynomial start = forms.numberOf(*loop.start), step = loop.stepForm(forms);
  const std::optional<Polynomial> weight = start.coefficientOf(index);
  if (!weight || *weight == Polynomial() || weight->mentions(size))
    return false;
  const Polynomial own = *weight * Polynomial::symbol(size);
  if (step == own && !start.mentions(size))
    return true;
  // A loop over the whole grid suits blocks of any width too.
  const Polynomial rest = start - *weight * flatIndex();
  return index == kThread && step == own * Polynomial::symbol(kBlocks) && !rest.mentions(size) &&
         !rest.mentions(kBlock);
}

} // namespace

Polynomial flatIndex() { return Polynomial::symbol(kBlock) * Polynomial::symbol(kWidth) + Polynomial::symbol(kThread); }

bool knowsOnlyFlatIndex(const FunctionDecl &kernel, bool mayKnowCount, Forms &forms) {
  const std::optional<std::vector<Use>> uses = usesOfPlace(kernel, forms);
  return uses && llvm::all_of(*uses, [&](const Use &use) {
           // Such a form is what it would be with all threads in one block, with the flat index and the count put in.
           const Polynomial count =
               mayKnowCount ? Polynomial::symbol(kWidth) * Polynomial::symbol(kBlocks) : Polynomial();
           return use.form == use.form.substitute(kBlock, {})
                                  .substitute(kBlocks, Polynomial::constant(1))
                                  .substitute(kWidth, count)
                                  .substitute(kThread, flatIndex());
         });
}

std::optional<std::vector<CountedLoop>> loopsDealtBy(const FunctionDecl &kernel, Forms::Builtin builtin, unsigned axis,
                                                     Forms &forms) {
  const Symbol index = Forms::symbolOf(builtin, axis),
               size = Forms::symbolOf(builtin == Forms::ThreadIndex ? Forms::BlockSize : Forms::GridSize, axis);
  std::vector<CountedLoop> loops;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    const std::optional<CountedLoop> loop =
        isa<ForStmt>(stmt) ? CountedLoop::read(cast<ForStmt>(stmt), forms) : std::nullopt;
    if (loop && isDealt(*loop, index, size, forms) &&
        llvm::none_of(loops, [&](const CountedLoop &outer) { return holds(outer.loop, stmt); }))
      loops.push_back(*loop);
  });
  const std::optional<std::vector<Use>> uses = usesOfPlace(kernel, forms);
  const auto isInHead = [&](const Use &use) {
    return (!use.form.mentions(index) && !use.form.mentions(size)) || llvm::any_of(loops, [&](const CountedLoop &loop) {
             return use.expr == loop.start || use.expr == loop.step;
           });
  };
  return uses && !loops.empty() && llvm::all_of(*uses, isInHead) ? std::optional(loops) : std::nullopt;
}

} // namespace warplint

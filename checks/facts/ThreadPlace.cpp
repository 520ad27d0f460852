#include "checks/facts/ThreadPlace.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"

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
  const unsigned axis = index % 3;
  const Polynomial rest = start - *weight * flatIndex(axis);
  return index == kThread + axis && step == own * Polynomial::symbol(kBlocks + axis) && !rest.mentions(size) &&
         !rest.mentions(kBlock + axis);
}

} // namespace

Polynomial flatIndex(unsigned axis) {
  return Polynomial::symbol(kBlock + axis) * Polynomial::symbol(kWidth + axis) + Polynomial::symbol(kThread + axis);
}

Polynomial linearIndex() {
  return flatIndex() + Polynomial::symbol(kBlock + 1) * Polynomial::symbol(kBlocks) * Polynomial::symbol(kWidth);
}

bool knowsOnlyFlatIndex(const FunctionDecl &kernel, unsigned axis, bool mayKnowCount, Forms &forms) {
  const std::optional<std::vector<Use>> uses = usesOfPlace(kernel, forms);
  const Polynomial count =
      mayKnowCount ? Polynomial::symbol(kWidth + axis) * Polynomial::symbol(kBlocks + axis) : Polynomial();
  return uses && llvm::all_of(*uses, [&](const Use &use) {
           // Such a form is what it would be with all threads in one block, with the flat index and the count put in.
           return use.form == use.form.substitute(kBlock + axis, {})
                                  .substitute(kBlocks + axis, Polynomial::constant(1))
                                  .substitute(kWidth + axis, count)
                                  .substitute(kThread + axis, flatIndex(axis));
         });
}

bool knowsOnlyLinearIndex(const FunctionDecl &kernel, Forms &forms) {
  const std::optional<std::vector<Use>> uses = usesOfPlace(kernel, forms);
  return uses && llvm::all_of(*uses, [&](const Use &use) {
           Polynomial alone = use.form;
           for (const Symbol symbol : llvm::seq(kThread + 1, Forms::symbolOf(Forms::kBuiltins)))
             alone = alone.substitute(symbol, {});
           return use.form == alone.substitute(kThread, linearIndex());
         });
}

std::vector<const Expr *> readsOf(Forms::Builtin builtin, unsigned axis, const Stmt &code) {
  std::vector<const Expr *> reads;
  forEachStmt(&code, [&](const Stmt &stmt) {
    const auto *member = dyn_cast<MemberExpr>(&stmt);
    const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
    const VarDecl *whole = field ? variableNamedBy(*member->getBase()->IgnoreParenImpCasts()) : nullptr;
    if (whole && builtinOf(*whole) == builtin && field->getFieldIndex() == axis && !llvm::is_contained(reads, member))
      reads.push_back(member);
  });
  return reads;
}

bool readsBuiltin(const Stmt &code, Forms &forms) {
  llvm::SetVector<const Stmt *> all;
  all.insert(&code);
  bool reads = false;
  for (size_t next = 0; next < all.size() && !reads; ++next) {
    const Effects effects = Effects::of(*all[next], forms);
    reads = effects.isOpaque || effects.differsByThread;
    forEachStmt(all[next],
                [&](const Stmt &part) { reads |= variableNamedBy(part) && builtinOf(*variableNamedBy(part)); });
    for (const VarDecl *variable : effects.used) {
      const Mutations &known = forms.mutationsOf(*variable);
      if (const Expr *definition = known.definitionOf(*variable))
        all.insert(definition);
      else
        reads |= !known.changesOf(*variable).empty();
    }
  }
  return reads;
}

bool readsPlaceOnlyIn(const FunctionDecl &kernel, const Stmt &part) {
  return llvm::all_of(std::array{Forms::ThreadIndex, Forms::BlockIndex, Forms::BlockSize, Forms::GridSize},
                      [&](Forms::Builtin builtin) {
                        return readsOf(builtin, 0, *kernel.getBody()).size() == readsOf(builtin, 0, part).size();
                      });
}

bool isOfParameters(const Expr &expr, Forms &forms) {
  const Effects effects = Effects::of(expr, forms);
  return effects.isPure() && effects.accesses.empty() && !effects.differsByThread && !readsBuiltin(expr, forms) &&
         llvm::all_of(effects.used, [&](const VarDecl *variable) {
           return isa<ParmVarDecl>(variable) && forms.mutationsOf(*variable).changesOf(*variable).empty();
         });
}

std::vector<const Expr *> readAsBlockSize(const FunctionDecl &kernel, unsigned axis, int64_t size, Forms &forms) {
  std::vector<const Expr *> constants;
  forEachStmt(kernel.getBody(), [&](const Stmt &stmt) {
    const auto *product = dyn_cast<BinaryOperator>(&stmt);
    if (!product || product->getOpcode() != BO_Mul || !product->getType()->isIntegerType())
      return;
    for (const auto [factor, other] :
         {std::pair(product->getLHS(), product->getRHS()), {product->getRHS(), product->getLHS()}})
      if (!factor->isValueDependent() && constantOf(*factor, forms.ast) == size &&
          sizeOf(factor->getType(), forms.ast) == 4 &&
          llvm::is_contained({Polynomial::symbol(kBlock + axis), Polynomial::symbol(kBlocks + axis)},
                             forms.numberOf(*other))) {
        forms.given[factor] = Polynomial::symbol(kWidth + axis);
        constants.push_back(factor);
      }
  });
  return constants;
}

Cooperation::Cooperation(const FunctionDecl &kernel) {
  const Reach reach(kernel);
  inBlock = !reach.sharedVariables.empty();
  inWarp = reach.isOpen;
  for (const FunctionDecl *function : reach.functions) {
    const StringRef name = plainName(*function);
    inBlock |= name.starts_with("__syncthreads");
    inWarp |= !isBuiltIn(*function)
                  ? !function->hasBody() && !function->isTrivial()
                  : name.ends_with("_sync") || name.starts_with("__shfl") || name.starts_with("__warplint") ||
                        llvm::is_contained({"__syncwarp", "__activemask", "__ballot", "__any", "__all"}, name);
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      const auto *expr = dyn_cast<Expr>(&stmt);
      inWarp |= (isa<AsmStmt>(stmt) && !isPureAssembly(stmt)) || (expr && expr->getType().isVolatileQualified());
      const VarDecl *variable = function == &kernel ? nullptr : variableNamedBy(stmt);
      if (const std::optional<Forms::Builtin> builtin = variable ? builtinOf(*variable) : std::nullopt)
        (builtin == Forms::ThreadIndex ? hidesThread : hidesBlock) = true;
    });
  }
  // A builtin that is passed on whole is read elsewhere.
  Forms forms(kernel.getASTContext());
  if (!usesOfPlace(kernel, forms))
    hidesThread = hidesBlock = true;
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

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// The expression itself, or what the variable that it names stands for.
const Expr &resolved(const Expr &expr, Forms &forms) {
  const Expr &bare = *expr.IgnoreParenCasts();
  const VarDecl *variable = variableNamedBy(bare);
  const Expr *definition =
      variable && variable->isLocalVarDecl() ? forms.mutationsOf(*variable).definitionOf(*variable) : nullptr;
  return definition ? resolved(*definition, forms) : bare;
}

/// Whether `threads` times `chunk` is at least `total`: it is `(total + threads - 1) / threads` or `total / threads +
/// 1`.
bool covers(const Expr &chunk, const Polynomial &total, Forms &forms) {
  const Polynomial one = Polynomial::constant(1), threads = Polynomial::symbol(Forms::symbolOf(Forms::BlockSize)) *
                                                            Polynomial::symbol(Forms::symbolOf(Forms::GridSize));
  const auto *quotient = dyn_cast<BinaryOperator>(&resolved(chunk, forms));
  const bool isRoundedAfter = quotient && quotient->getOpcode() == BO_Add && forms.numberOf(*quotient->getRHS()) == one;
  quotient = isRoundedAfter ? dyn_cast<BinaryOperator>(&resolved(*quotient->getLHS(), forms)) : quotient;
  return quotient && quotient->getOpcode() == BO_Div && forms.numberOf(*quotient->getRHS()) == threads &&
         llvm::is_contained({total + threads - one, isRoundedAfter ? total : total + threads},
                            forms.numberOf(*quotient->getLHS()));
}

/// Removes the variables that only the dropped expressions used, so that the compiler does not warn of them.
void removeUnused(llvm::ArrayRef<const Stmt *> dropped, llvm::ArrayRef<const Stmt *> copied, Draft &draft) {
  const Stmt &body = *draft.kernel.getBody();
  std::vector<const Stmt *> gone = dropped;
  for (const std::vector<const Stmt *> all = statementsOf(body); const Stmt *stmt : llvm::reverse(all)) {
    const auto *declaration = dyn_cast<DeclStmt>(stmt);
    const auto *variable =
        declaration && declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    const auto usesInAll = [&](llvm::ArrayRef<const Stmt *> code) {
      return llvm::sum_of(llvm::map_range(code, [&](const Stmt *part) { return usesIn(part, *variable); }));
    };
    if (variable && usesInAll(gone) > 0 && usesInAll(gone) == usesIn(&body, *variable) && usesInAll(copied) == 0) {
      draft.text.editor.removeLines(*declaration);
      gone.push_back(declaration);
    }
  }
}

} // namespace

void reorderAxes(Draft &draft) {
  draft.tolerate(BuildDependence::None);
  draft.requireWholeText();
  const Original &original = draft.original;
  const Cooperation cooperation(draft.kernel);
  require(!cooperation.inWarp, Refusal::ThreadsCooperate);
  const bool isSquare = llvm::all_of(original.variants, [&](const Variant &variant) {
    const Dim3 block = original.blockOf(variant);
    return block[0] == block[1] && (!variant.launch || block[0] != 0);
  });
  require(!cooperation.hidesThread && (isSquare || !cooperation.hidesBlock), Refusal::KnowsItsPlace);
  constexpr std::array kSwapped{Forms::ThreadIndex, Forms::BlockSize};
  for (const Forms::Builtin builtin : llvm::ArrayRef(kSwapped).take_front(isSquare ? 1 : 2))
    for (const unsigned axis : {0, 1})
      for (const Expr *read : readsOf(builtin, axis, *draft.kernel.getBody()))
        draft.text.rewrite(*read,
                           Twine(builtin == Forms::ThreadIndex ? "threadIdx." : "blockDim.") + Twine("yx"[axis]));
  if (isSquare)
    draft.assume(Assumption::BlockStaysSquare, "block");
  else
    draft.relaunchAll([](Extents &launch) { std::swap(launch.block[0], launch.block[1]); });
}

void reorderChunks(Draft &draft, const ForStmt &written) {
  draft.tolerate(BuildDependence::None);
  Forms &forms = draft.forms;
  const ParallelLoop loop = draft.parallelLoop(written);
  require(loop.reductions.empty(), Refusal::CarriedInVariable);
  const auto *product = dyn_cast<BinaryOperator>(&resolved(*loop.start, forms));
  const auto *least = dyn_cast<CallExpr>(&resolved(*loop.bound, forms));
  require(!loop.step && !loop.isInclusive && product && product->getOpcode() == BO_Mul &&
              builtinNameOf(least) == "min" && least->getNumArgs() == 2,
          Refusal::OtherForm);
  const bool isIndexFirst = forms.numberOf(*product->getLHS()) == flatIndex();
  const Expr &index = isIndexFirst ? *product->getLHS() : *product->getRHS(),
             &chunk = isIndexFirst ? *product->getRHS() : *product->getLHS();
  const Polynomial end = forms.numberOf(*loop.start) + forms.numberOf(chunk);
  const bool isEndFirst = forms.numberOf(*least->getArg(0)) == end;
  const Expr &total = *least->getArg(isEndFirst ? 1 : 0);
  require(forms.numberOf(index) == flatIndex() && forms.numberOf(*least->getArg(isEndFirst ? 0 : 1)) == end &&
              !readsBuiltin(total, forms) && covers(chunk, forms.numberOf(total), forms),
          Refusal::OtherForm);

  // Nothing but the loop's head may tell the threads apart, and nothing beside the loop may touch their elements.
  const Effects inside = Effects::of(*written.getBody(), forms);
  require(!inside.differsByThread && !Cooperation(draft.kernel).hidesBlock &&
              readsOf(Forms::BlockIndex, 0, *written.getBody()).empty(),
          Refusal::KnowsItsPlace);
  for (const VarDecl *variable : inside.used) {
    const Expr *definition = forms.mutationsOf(*variable).definitionOf(*variable);
    require(variable == loop.counter || declares(written, *variable) ||
                (definition ? !readsBuiltin(*definition, forms)
                            : forms.mutationsOf(*variable).changesOf(*variable).empty()),
            Refusal::KnowsItsPlace);
  }
  for (const Stmt *stmt : statementsOf(*draft.kernel.getBody())) {
    const Effects effects = Effects::of(*stmt, forms);
    require(
        stmt == &draft.text.wholeOf(written) ||
            (isa<DeclStmt>(stmt) && effects.isPure() &&
             llvm::none_of(effects.accesses,
                           [&](const MemoryAccess &load) { return inside.mayStoreTo(load.buffer, draft.overlaps); })),
        Refusal::OtherForm);
  }

  Writer &text = draft.text;
  const std::string first = text.spell(*index.IgnoreParenImpCasts()), bound = text.operand(total, Size::Binding::Sum);
  text.rewrite(*loop.start, first);
  text.rewrite(*loop.bound, bound);
  text.rewrite(*written.getInc(), loop.counter->getName() + " += gridDim.x * blockDim.x");
  removeUnused({loop.start, loop.bound}, {&index, &total}, draft);
  draft.assume(Assumption::OrderOfWork);
}

} // namespace warplint::steps

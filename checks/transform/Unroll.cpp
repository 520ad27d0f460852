// A loop whose counter indexes an array can make no more trips than the array has elements. With that as its length the
// compiler unrolls it in full, every subscript is known, and the array can stay in registers.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::steps {
namespace {

using namespace clang;

/// The variable or the member that is indexed; null if it is reached through a pointer to its elements.
const DeclaratorDecl *arrayOf(const ArraySubscriptExpr &element) {
  const Expr &base = *element.getBase()->IgnoreParenImpCasts();
  if (!base.getType()->isConstantArrayType())
    return nullptr;
  const auto *member = dyn_cast<MemberExpr>(&base);
  return member ? dyn_cast<DeclaratorDecl>(member->getMemberDecl()) : variableNamedBy(base);
}

/// As its declaration spells it, so that it holds in every build and instance.
Size lengthOf(const DeclaratorDecl &array, Draft &draft) {
  constexpr int64_t kMostElements = 64;
  const auto type = array.getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ConstantArrayTypeLoc>();
  const Expr *length = type ? type.getSizeExpr() : nullptr;
  require(length && draft.text.editor.canRead(length->getSourceRange()), Refusal::UneditableText);
  const int64_t elements = type.getTypePtr()->getSExtSize();
  // One element at a record's end may stand for any number.
  require(elements > 1 && elements <= kMostElements, Refusal::OtherForm);
  // A name of the class's own may mean nothing at the loop, or something else.
  forEachStmt(isa<FieldDecl>(array) ? length : nullptr, [](const Stmt &part) {
    const auto *name = dyn_cast<DeclRefExpr>(&part);
    require(!isa<SubstNonTypeTemplateParmExpr>(part) &&
                (!name || name->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit()),
            Refusal::UnknownType);
  });
  return {draft.text.operand(*length), elements};
}

const ForStmt &loopCounting(const ArraySubscriptExpr &element, Draft &draft) {
  const VarDecl *counter = variableNamedBy(*element.getIdx()->IgnoreParenImpCasts());
  require(counter && counter->hasLocalStorage(), Refusal::OtherForm);
  for (const Stmt *around : loopsAround(element, draft))
    if (const auto *loop = dyn_cast<ForStmt>(around); loop && usesIn(loop->getInc(), *counter) > 0) {
      require(draft.forms.mutationsOf(*counter).isCounterAt(*counter, *loop->getBody()), Refusal::UncountedLoop);
      return *loop;
    }
  throw Refusal::OtherForm;
}

/// `for (int i = n - 1; i >= 0; --i)` starts at the array's end instead, and passes over what lies beyond its old
/// start.
void startAtEnd(const ForStmt &loop, const VarDecl &counter, const Size &length, Draft &draft) {
  const auto *declaration = dyn_cast_or_null<DeclStmt>(loop.getInit());
  const auto *test = dyn_cast_or_null<BinaryOperator>(loop.getCond());
  const auto *step = dyn_cast<UnaryOperator>(loop.getInc());
  require(declaration && declaration->isSingleDecl() && declaration->getSingleDecl() == &counter && counter.hasInit() &&
              counter.getInitStyle() == VarDecl::CInit && counter.getType()->isSignedIntegerType() &&
              !counter.getType()->getContainedAutoType() && step && step->isDecrementOp() && test &&
              (test->getOpcode() == BO_GE || test->getOpcode() == BO_GT) &&
              variableNamedBy(*test->getLHS()->IgnoreParenImpCasts()) == &counter &&
              constantOf(*test->getRHS(), draft.ast),
          Refusal::UncountedLoop);
  Writer &text = draft.text;
  const std::string name = counter.getNameAsString();
  const std::string first =
      Writer(draft.functionOf(loop), draft.forms.mutationsOf(counter).parents).name("first " + name);
  text.editor.replace(
      {counter.getLocation(), counter.getInit()->getEndLoc()},
      llvm::formatv("{0} = {1}, {2} = {3} - 1", first, text.spell(*counter.getInit()), name, length.code));
  const Stmt &opening = *statementsOf(*loop.getBody()).front();
  text.surround(opening, opening, {llvm::formatv("if ({0} > {1}) continue;", name, first)}, {});
}

void unrollOver(const ForStmt &loop, const ArraySubscriptExpr &element, Draft &draft) {
  const DeclaratorDecl *array = arrayOf(element);
  require(array != nullptr, Refusal::OtherForm);
  const Size length = lengthOf(*array, draft);
  const VarDecl &counter = *variableNamedBy(*element.getIdx()->IgnoreParenImpCasts());
  Writer &text = draft.text;
  if (const std::optional<CountedLoop> counted = CountedLoop::read(loop, draft.forms)) {
    require(constantOf(*counted->start, draft.ast) && (!counted->step || constantOf(*counted->step, draft.ast)) &&
                Effects::of(*counted->bound, draft.forms).isPure(),
            Refusal::UncountedLoop);
    text.rewrite(*loop.getCond(), counter.getName() + " < " + length.code + " && " + text.spell(*loop.getCond()));
  } else {
    startAtEnd(loop, counter, length, draft);
  }
  // A pragma of the user's may give a number of its own, and the host's compiler knows none.
  if (&text.wholeOf(loop) == &loop)
    text.surround(loop, loop,
                  draft.functionOf(loop).hasAttr<CUDAHostAttr>()
                      ? Lines{"#ifdef __CUDA_ARCH__", "#pragma unroll", "#endif"}
                      : Lines{"#pragma unroll"},
                  {});
  draft.assume(Assumption::IndicesInArray, plainName(*array));
}

} // namespace

void splitOverArray(Draft &draft, llvm::ArrayRef<const ArraySubscriptExpr *> elements) {
  draft.tolerate(BuildDependence::Numbers);
  // Only an element that every iteration touches bounds the loop. Its address alone may be that of the end.
  llvm::MapVector<const ForStmt *, const ArraySubscriptExpr *> bounds;
  for (const ArraySubscriptExpr *element : elements) {
    const ForStmt &loop = loopCounting(*element, draft);
    const auto *user = dyn_cast<UnaryOperator>(draft.parentOf(*element));
    const bool isTouched = alwaysRuns(*loop.getBody(), *element) && (!user || user->getOpcode() != UO_AddrOf);
    bounds[&loop] = bounds[&loop] || !isTouched ? bounds[&loop] : element;
  }
  for (const auto [loop, element] : bounds) {
    require(element != nullptr, Refusal::UncountedLoop);
    unrollOver(*loop, *element, draft);
  }
}

} // namespace warplint::steps

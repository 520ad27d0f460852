#include "driver/offload/LoopNest.h"

#include "checks/ast/Bounds.h"

namespace warplint {
using namespace clang;
namespace {

bool mentions(const Expr *expr, const VarDecl *variable) {
  bool found = false;
  forEachStmt(expr, [&](const Stmt &part) {
    found |= isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == variable;
  });
  return found;
}

/// For an expression that is linear in the variable, as OpenMP demands.
Expr *substitute(Expr *expr, const VarDecl *variable, Expr *value, const AstBuilder &build) {
  if (!mentions(expr, variable))
    return expr;
  Expr *bare = expr->IgnoreParenCasts();
  const auto part = [&](Expr *own) { return substitute(asWritten(own), variable, value, build); };
  if (auto *binary = dyn_cast<BinaryOperator>(bare))
    return build.binary(part(binary->getLHS()), binary->getOpcode(), part(binary->getRHS()));
  if (auto *unary = dyn_cast<UnaryOperator>(bare))
    return build.unary(unary->getOpcode(), part(unary->getSubExpr()));
  return value;
}

void replaceIn(Stmt *&slot, const Stmt *old, Stmt *fresh) {
  if (slot == old)
    slot = fresh;
  else if (slot && !isa<Expr>(slot))
    for (Stmt *&child : slot->children())
      replaceIn(child, old, fresh);
}

} // namespace

/// Clang has checked that the loop is in canonical form.
std::optional<LoopNest::Loop> LoopNest::readLoop(ForStmt &written) {
  const auto *declaration = dyn_cast_or_null<DeclStmt>(written.getInit());
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(written.getInit());
  auto *counter = declaration  ? dyn_cast<VarDecl>(*declaration->decl_begin())
                  : assignment ? variableOf(assignment->getLHS())
                               : nullptr;
  const auto *test = written.getCond() ? dyn_cast<BinaryOperator>(written.getCond()->IgnoreParenImpCasts()) : nullptr;
  if (!counter || !counter->getType()->isScalarType() || !test || !written.getInc() ||
      (declaration && !counter->hasInit()))
    return std::nullopt;
  const auto otherOperand = [&](const BinaryOperator &binary) {
    return asWritten(variableOf(binary.getLHS()) == counter ? binary.getRHS() : binary.getLHS());
  };
  Loop loop{.written = &written,
            .counter = counter,
            .start = asWritten(declaration ? counter->getInit() : assignment->getRHS()),
            .bound = otherOperand(*test),
            .isInclusive = test->getOpcode() == BO_LE || test->getOpcode() == BO_GE};
  const Expr *change = written.getInc()->IgnoreParenImpCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(change)) {
    loop.countsDown = unary->isDecrementOp();
    return loop;
  }
  const auto *sum = dyn_cast<BinaryOperator>(change);
  if (sum && sum->getOpcode() == BO_Assign)
    sum = dyn_cast<BinaryOperator>(sum->getRHS()->IgnoreParenImpCasts());
  if (!sum)
    return std::nullopt;
  loop.step = otherOperand(*sum);
  loop.countsDown = sum->getOpcode() == BO_Sub || sum->getOpcode() == BO_SubAssign;
  return loop;
}

std::optional<LoopNest> LoopNest::read(OMPLoopDirective &directive, const AstBuilder &build) {
  LoopNest nest(build);
  OMPLoopBasedDirective::doForAllLoops(directive.getRawStmt(), /*TryImperfectlyNestedLoops=*/true,
                                       directive.getLoopsNumber(), [&](unsigned, Stmt *stmt) {
                                         std::optional<Loop> loop =
                                             isa<ForStmt>(stmt) ? readLoop(*cast<ForStmt>(stmt)) : std::nullopt;
                                         if (!loop)
                                           return true;
                                         for (const Loop &outer : llvm::reverse(nest.loops))
                                           nest.widen(*loop, outer);
                                         nest.loops.push_back(*loop);
                                         return false;
                                       });
  return nest.loops.size() == directive.getLoopsNumber() ? std::optional(nest) : std::nullopt;
}

void LoopNest::widen(Loop &loop, const Loop &outer) const {
  if (!mentions(loop.start, outer.counter) && !mentions(loop.bound, outer.counter))
    return;
  Expr *last = valueAt(outer, build.binary(tripsOf(outer), BO_Sub, build.number(1)));
  const auto extremeOf = [&](Expr *limit, bool isLeast) {
    return !mentions(limit, outer.counter)
               ? limit
               : build.call(isLeast ? "least" : "most", {substitute(limit, outer.counter, outer.start, build),
                                                         substitute(limit, outer.counter, last, build)});
  };
  loop.ownStart = loop.ownStart ? loop.ownStart : loop.start;
  loop.start = extremeOf(loop.start, !loop.countsDown);
  loop.bound = extremeOf(loop.bound, loop.countsDown);
}

Expr *LoopNest::tripsOf(const Loop &loop) const {
  const AstBuilder here = build.at(loop.written->getForLoc());
  Expr *span = here.toLong(loop.countsDown ? here.binary(loop.start, BO_Sub, loop.bound)
                                           : here.binary(loop.bound, BO_Sub, loop.start));
  if (loop.isInclusive)
    span = here.binary(span, BO_Add, here.number(1));
  return loop.step
             ? here.binary(here.binary(here.binary(span, BO_Add, loop.step), BO_Sub, here.number(1)), BO_Div, loop.step)
             : span;
}

Expr *LoopNest::trips() const {
  Expr *product = tripsOf(loops.front());
  for (const Loop &loop : llvm::drop_begin(loops))
    product = build.binary(product, BO_Mul, tripsOf(loop));
  return product;
}

Expr *LoopNest::valueAt(const Loop &loop, Expr *iteration) const {
  const AstBuilder here = build.at(loop.written->getForLoc());
  return here.binary(loop.start, loop.countsDown ? BO_Sub : BO_Add,
                     loop.step ? here.binary(loop.step, BO_Mul, iteration) : iteration);
}

Stmt *LoopNest::setCounter(const Loop &loop, Expr *value) const {
  const AstBuilder here = build.at(loop.written->getForLoc());
  if (!isa<DeclStmt>(loop.written->getInit()))
    return here.binary(here.nameOf(*loop.counter), BO_Assign, value);
  loop.counter->setInit(here.converted(value, loop.counter->getType()));
  return loop.written->getInit();
}

Stmt *LoopNest::deal(llvm::ArrayRef<Sharers> levels) {
  const bool staysALoop = loops.size() == 1 && levels.size() == 1 && levels.front().isCyclic();
  return staysALoop ? dealOneLoop(levels.front()) : dealRange(nullptr, trips(), levels);
}

/// It keeps the user's own test, at which findings about the loop then stand.
Stmt *LoopNest::dealOneLoop(const Sharers &sharers) const {
  const Loop &loop = loops.front();
  const AstBuilder here = build.at(loop.written->getForLoc());
  Expr *stride = loop.step ? here.binary(loop.step, BO_Mul, here.call(sharers.count)) : here.call(sharers.count);
  return here.loop(setCounter(loop, valueAt(loop, here.call(sharers.index))), loop.written->getCond(),
                   here.binary(here.nameOf(*loop.counter), loop.countsDown ? BO_SubAssign : BO_AddAssign, stride),
                   loop.written->getBody());
}

/// `first` is null for 0. With no level left, the thread runs the whole range.
Stmt *LoopNest::dealRange(Expr *first, Expr *end, llvm::ArrayRef<Sharers> levels) const {
  const AstBuilder here = build.at(loops.front().written->getForLoc());
  Expr *start = first, *stride = here.number(1), *chunk = nullptr;
  if (!levels.empty()) {
    const Sharers &sharers = levels.front();
    chunk = !sharers.takesStretch
                ? sharers.chunk
                : here.call("stretchOf", {first ? here.binary(end, BO_Sub, first) : end, here.call(sharers.count)});
    const auto chunks = [&](StringRef function) {
      return chunk ? here.binary(here.call(function), BO_Mul, chunk) : here.call(function);
    };
    start = first ? here.binary(first, BO_Add, chunks(sharers.index)) : chunks(sharers.index);
    stride = chunks(sharers.count);
  }
  VarDecl &at = here.newCounter(start);
  Stmt *body = chunk
                   ? dealRange(here.nameOf(at), here.call("least", {here.binary(here.nameOf(at), BO_Add, chunk), end}),
                               levels.drop_front())
                   : iterationOf(0, at);
  return here.loop(here.declare(at), here.binary(here.nameOf(at), BO_LT, end),
                   here.binary(here.nameOf(at), BO_AddAssign, stride), body);
}

Stmt *LoopNest::iterationOf(size_t depth, VarDecl &number) const {
  const Loop &loop = loops[depth];
  const AstBuilder here = build.at(loop.written->getForLoc());
  Expr *digit = here.nameOf(number);
  for (const Loop &inner : llvm::drop_begin(loops, depth + 1))
    digit = here.binary(digit, BO_Div, tripsOf(inner));
  if (depth > 0)
    digit = here.binary(digit, BO_Rem, tripsOf(loop));
  Stmt *body = loop.written->getBody();
  if (depth + 1 < loops.size())
    replaceIn(body, loops[depth + 1].written, iterationOf(depth + 1, number));
  if (loop.ownStart)
    body =
        here.branch(here.binary(here.binary(here.nameOf(*loop.counter), loop.countsDown ? BO_LE : BO_GE, loop.ownStart),
                                BO_LAnd, loop.written->getCond()),
                    body);
  return here.block({setCounter(loop, valueAt(loop, digit)), body});
}

} // namespace warplint

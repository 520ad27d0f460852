#include "validation/design/LoopTwins.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/measure/Iterations.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;

void lengthenStep(const Stmt &loop, int64_t factor, StringRef share, Editor &editor) {
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const auto *unary = counting ? dyn_cast_or_null<UnaryOperator>(counting->getInc()) : nullptr;
  const auto *stride = counting ? dyn_cast_or_null<CompoundAssignOperator>(counting->getInc()) : nullptr;
  if (!unary && !stride)
    return;
  const auto *declaration = dyn_cast_or_null<DeclStmt>(counting->getInit());
  const auto *variable = declaration ? dyn_cast<VarDecl>(*declaration->decl_begin()) : nullptr;
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(counting->getInit());
  const Expr *start = variable ? variable->getInit() : assignment ? assignment->getRHS() : nullptr;
  if (!start && !share.empty())
    return;
  const char sign = (unary ? unary->isDecrementOp() : stride->getOpcode() == BO_SubAssign) ? '-' : '+';
  const std::string step = stride ? editor.textOf(stride->getRHS()->getSourceRange()) : "1";
  const Expr *counter = stride ? stride->getLHS() : unary->getSubExpr();
  if (!share.empty())
    editor.wrap(start->getSourceRange(), "(", llvm::formatv(") {0} {1} * ({2})", sign, share, step));
  editor.replace(counting->getInc()->getSourceRange(),
                 llvm::formatv("{0} {1}= {2} * ({3})", editor.textOf(counter->getSourceRange()), sign, factor, step));
}

void openGuard(const KernelView &view, const Observations &run, const Stmt &loop, Editor &editor) {
  for (const auto &[site, seen] : run.branches) {
    const auto *branch = dyn_cast<IfStmt>(view.site(site).stmt);
    if (!branch || !seen.from.followsThread() || !seen.from.isExact())
      continue;
    const bool isAround = branch->getThen()->getSourceRange().fullyContains(loop.getSourceRange());
    if (isAround || (alwaysJumps(branch->getThen()) && branch->getEndLoc() < loop.getBeginLoc() && seen.takenArms == 3))
      editor.wrap(branch->getCond()->getSourceRange(), "__syncthreads_" + Twine(isAround ? "or(" : "and("), ")");
  }
}

std::optional<ShortLoop> shortLoopAround(const Stmt &code, ASTContext &ast) {
  using namespace ast_matchers;
  constexpr int64_t kMostTrips = 16;
  const auto around = match(stmt(hasAncestor(forStmt().bind("loop"))), code, ast);
  const auto counter = ignoringParenImpCasts(declRefExpr(to(equalsBoundNode("counter"))));
  const auto counts =
      forStmt(hasLoopInit(declStmt(
                  hasSingleDecl(varDecl(hasInitializer(ignoringImpCasts(integerLiteral(equals(0))))).bind("counter")))),
              hasCondition(binaryOperator(hasOperatorName("<"), hasLHS(counter), hasRHS(expr().bind("end")))),
              hasIncrement(unaryOperator(hasOperatorName("++"), hasUnaryOperand(counter))));
  for (const BoundNodes &loop : around)
    for (const BoundNodes &found : match(counts, *loop.getNodeAs<ForStmt>("loop"), ast))
      if (const std::optional<int64_t> trips = constantOf(*found.getNodeAs<Expr>("end"), ast);
          trips && trips > 1 && trips <= kMostTrips)
        return ShortLoop{found.getNodeAs<VarDecl>("counter")->getName(), *trips};
  return std::nullopt;
}

std::map<SiteId, int64_t> stridesIn(const Observations &run, SiteId loop) {
  std::map<SiteId, LoopObservation> loops = measureIterations(run.traces);
  std::map<SiteId, int64_t> firsts, strides;
  const Trace &trace = run.traces.front();
  for (const Event &event : trace.events)
    if (event.kind == Event::Kind::Load && loops[loop].sites.contains(event.site) &&
        trace.accessOf(event).space == Space::Global) {
      const int64_t address = trace.valueOf(trace.accessOf(event).address).at(std::countr_zero(event.lanes));
      if (const auto [first, isNew] = firsts.try_emplace(event.site, address); !isNew)
        strides.try_emplace(event.site, fold(Op::Sub, address, first->second, kLong));
    }
  std::erase_if(strides, [](const auto &stride) { return llvm::AbsoluteValue(stride.second) > INT32_MAX; });
  return strides;
}

} // namespace warplint

#include "checks/facts/ParallelLoop.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Analysis/Analyses/LiveVariables.h>
#include <clang/Analysis/CFG.h>

namespace warplint {
namespace {

using namespace clang;

/// Which variables have a value that is still needed where a loop tests its condition.
class Liveness {
public:
  Liveness(const ForStmt &loop, const FunctionDecl &function, Forms &forms)
      : context(nullptr, &function), function(function), forms(forms) {
    context.getCFGBuildOptions().setAllAlwaysAdd();
    context.getCFGBuildOptions().PruneTriviallyFalseEdges = false;
    live = context.getCFG() ? context.getAnalysis<LiveVariables>() : nullptr;
    if (live)
      for (const CFGBlock *block : *context.getCFG())
        test = block->getTerminatorStmt() == &loop ? block : test;
  }

  /// In the next iteration, or after the loop.
  bool isLive(const VarDecl &variable) { return !isFollowed(variable) || live->isLive(test, &variable); }

  bool isLiveAfter(const VarDecl &variable) {
    const CFGBlock *exit = isFollowed(variable) ? test->succ_rbegin()->getReachableBlock() : nullptr;
    if (!exit)
      return true;
    const std::optional<CFGStmt> first = exit->empty() ? std::nullopt : exit->front().getAs<CFGStmt>();
    return first ? live->isLive(first->getStmt(), &variable) : !exit->empty() || live->isLive(exit, &variable);
  }

private:
  /// Clang's analysis sees no use through a pointer, a reference or a lambda.
  bool isFollowed(const VarDecl &variable) const {
    bool isCaptured = false;
    forEachStmt(function.getBody(),
                [&](const Stmt &part) { isCaptured |= isa<LambdaExpr>(part) && usesIn(&part, variable) > 0; });
    return test && !isCaptured && variable.getParentFunctionOrMethod() == &function &&
           !variable.getType()->isReferenceType() && !forms.mutationsOf(variable).escaped.contains(&variable);
  }

  AnalysisDeclContext context;
  const FunctionDecl &function;
  Forms &forms;
  LiveVariables *live = nullptr;
  const CFGBlock *test = nullptr;
};

/// A record whose members are each assigned ahead of any use in the body, as `point.x = ...; point.y = ...;` does.
/// Clang's analysis takes those for uses.
bool isAssignedByParts(const VarDecl &variable, const Stmt &body, const FunctionDecl &function, Forms &forms) {
  int64_t bytes = 0;
  std::set<int64_t> offsets;
  for (const Stmt *stmt : statementsOf(body)) {
    const auto *assignment = dyn_cast<BinaryOperator>(stmt);
    const Location target =
        assignment && assignment->getOpcode() == BO_Assign ? forms.locationOf(*assignment->getLHS()) : Location();
    if (target.variable == &variable && usesIn(stmt, variable) == 1 && target.offset.constantValue() &&
        offsets.insert(*target.offset.constantValue()).second)
      bytes += sizeOf(assignment->getType(), forms.ast);
    else if (usesIn(stmt, variable) > 0)
      break;
  }
  return !variable.getType()->isUnionType() && bytes == sizeOf(variable.getType(), forms.ast) &&
         usesIn(&body, variable) == usesIn(function.getBody(), variable);
}

bool carriesVariable(const ParallelLoop &loop, const Effects &effects, Forms &forms) {
  const auto &function = *cast<FunctionDecl>(loop.counter->getParentFunctionOrMethod());
  std::optional<Liveness> liveness;
  const auto analysed = [&]() -> Liveness & {
    return liveness ? *liveness : liveness.emplace(*loop.loop, function, forms);
  };
  if (!declares(*loop.loop, *loop.counter) && analysed().isLiveAfter(*loop.counter))
    return true;
  return llvm::any_of(effects.changed, [&](const VarDecl *variable) {
    if (declares(*loop.loop->getBody(), *variable) ||
        isAssignedByParts(*variable, *loop.loop->getBody(), function, forms))
      return false;
    const auto holdsIt = [&](const Reduction &own) { return own.variable == variable || own.position == variable; };
    return effects.indirect.contains(variable) ||
           (llvm::none_of(loop.reductions, holdsIt) &&
            llvm::none_of(loop.runningSums, [&](const RunningSum &sum) { return sum.variable == variable; }) &&
            analysed().isLive(*variable));
  });
}

} // namespace

std::variant<ParallelLoop, ParallelLoop::Obstacle>
ParallelLoop::read(const ForStmt &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms, Sharers sharers) {
  const std::optional<CountedLoop> counted = CountedLoop::read(loop, forms);
  const Effects effects = Effects::of(*loop.getBody(), forms);
  if (effects.isOpaque || effects.prints || effects.synchronises || effects.readsClock)
    return Obstacle::Hidden;
  if (!counted || sizeOf(counted->counter->getType(), forms.ast) < 4 || !Effects::of(*counted->start, forms).isPure() ||
      !isInvariant(*counted->bound, loop, overlaps, forms) ||
      (counted->step && !isInvariant(*counted->step, loop, overlaps, forms)))
    return Obstacle::Uncounted;
  if (jumpsOutOf(*loop.getBody()).leaves())
    return Obstacle::Leaves;

  ParallelLoop parallel{*counted, reductionsOf(*counted, overlaps, forms)};
  if (sharers == Sharers::Lanes)
    llvm::copy_if(
        runningSumsOf(*counted, overlaps, forms), std::back_inserter(parallel.runningSums), [&](const RunningSum &sum) {
          return !sum.variable ||
                 llvm::none_of(parallel.reductions, [&](const Reduction &own) { return own.variable == sum.variable; });
        });
  if (carriesVariable(parallel, effects, forms))
    return Obstacle::CarriesVariable;
  std::vector<const Expr *> elements, exempt;
  for (const RunningSum &sum : parallel.runningSums)
    llvm::append_range(exempt, sum.accesses);
  for (const Reduction &reduction : parallel.reductions)
    if (!reduction.variable)
      llvm::append_range(elements, reduction.mentions);
  parallel.carried = carriedInMemory(parallel, elements, overlaps, forms, exempt);
  parallel.stores = llvm::any_of(effects.accesses,
                                 [](const MemoryAccess &access) { return access.kind != MemoryAccess::Kind::Read; });
  return parallel;
}

} // namespace warplint

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Mutations.h"
#include "checks/facts/Statements.h"
#include "checks/host/HostChecks.h"
#include "checks/host/Rounds.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

using Kind = HostStep::Kind;

const Stmt &bodyOf(const Stmt &loop) { return *innerStatementsOf(loop).front(); }

/// What moves on from one round to the next: a counter, or a container's element. Null if that does not show.
const ValueDecl *counterOf(const Stmt &loop) {
  if (const auto *range = dyn_cast<CXXForRangeStmt>(&loop))
    return range->getLoopVariable();
  const Expr *increment = cast<ForStmt>(loop).getInc();
  const auto *step = dyn_cast_or_null<UnaryOperator>(increment);
  const auto *stride = dyn_cast_or_null<CompoundAssignOperator>(increment);
  return step ? baseOf(*step) : stride ? baseOf(*stride->getLHS()) : nullptr;
}

/// Whether the expression, or a variable of the loop's body in it, moves on with the loop's counter.
bool followsCounter(const Stmt *code, const Stmt &loop, const ValueDecl *counter) {
  bool follows = false;
  forEachStmt(code, [&](const Stmt &part) {
    const auto *name = dyn_cast<DeclRefExpr>(&part);
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    follows |=
        variable && (variable == counter ||
                     (bodyOf(loop).getSourceRange().fullyContains(variable->getSourceRange()) &&
                      !mentions(variable->getInit(), variable) && followsCounter(variable->getInit(), loop, counter)));
  });
  return follows;
}

/// Whether each launch writes a row of its own, and reads nothing that another writes.
bool areRowsIndependent(const CallExpr &launch, const Workload &work, const Stmt &loop, const ASTContext &ast) {
  const ValueDecl *counter = counterOf(loop);
  bool writes = false;
  for (const auto &[index, buffer] : work.buffers) {
    if (!buffer.isWritten)
      continue;
    const Expr &row = *launch.getArg(index);
    const auto isAnotherRow = [&](const Expr *other) {
      return other->getType()->isPointerType() && baseOf(*other) == baseOf(row) &&
             compactText(other->getSourceRange(), ast) != compactText(row.getSourceRange(), ast);
    };
    const auto follows = [&](unsigned argument) { return followsCounter(launch.getArg(argument), loop, counter); };
    // The kernel may be told its row, and then must read no other of this buffer.
    const bool isToldItsRow = buffer.offsets == buffer.writtenOffsets && llvm::any_of(buffer.movers, follows);
    if (!counter || !(follows(index) || isToldItsRow) || llvm::any_of(launch.arguments(), isAnotherRow))
      return false;
    writes = true;
  }
  return writes;
}

std::optional<HostDiagnosis> launchForEachRow(const HostView &view, const Program &program,
                                              const Program::Loop &round) {
  const Stmt &loop = *round.stmt;
  const llvm::ArrayRef<HostStep> steps = program.stepsOf(round);
  const auto isOther = [&](const HostStep &step) {
    return !Program::isGuarded(step, round) && step.kind != Kind::Wait;
  };
  const auto *step = llvm::find_if(steps, isOther);
  if (llvm::count_if(steps, isOther) != 1 || !isa<CUDAKernelCallExpr>(step->call) || program.isNested(*step, round) ||
      !loop.getSourceRange().fullyContains(step->call->getSourceRange()))
    return std::nullopt;
  // Launches on streams of their own already run side by side.
  if (const CallExpr *config = cast<CUDAKernelCallExpr>(step->call)->getConfig();
      config && config->getNumArgs() > 3 &&
      isa<ArraySubscriptExpr, CXXOperatorCallExpr>(config->getArg(3)->IgnoreParenImpCasts()))
    return std::nullopt;
  const std::optional<Workload> work = view.workloadOf(*step->call);
  if (!work || static_cast<double>(work->grid[0] * work->grid[1] * work->grid[2]) > view.target.gpu.processors ||
      !areRowsIndependent(*step->call, *work, loop, view.ast))
    return std::nullopt;
  // Buffers that take turns carry one round's results to the next.
  for (const unsigned index : llvm::make_first_range(work->buffers))
    if (const VarDecl *pointer = variableNamedBy(*step->call->getArg(index)->IgnoreParenCasts());
        pointer && pointer->hasLocalStorage() && !declares(loop, *pointer) &&
        !program.isInvariant(step->arguments[index], round) && pointer != counterOf(loop))
      return std::nullopt;
  const double pace = paceOf(*work, view.target);
  const auto rounds =
      static_cast<double>(work->recorded ? work->recorded->count : round.rounds.value_or(kFewestRounds));
  HostDiagnosis finding = view.findingAt(*step->call);
  weighRound(view, finding, *work, pace, work->busyMicroseconds + pace / rounds);
  std::tie(finding.program, finding.loop, finding.steps) = std::tuple(&program, &round, std::vector{step});
  finding.cause = Cause::LaunchPerRow;
  finding.message = llvm::formatv(
      "each round launches {0} blocks for a row of its own, so starting the kernel costs more than its work",
      work->grid[0] * work->grid[1] * work->grid[2]);
  finding.help = isa<ForStmt>(loop) ? "make the loop's counter an axis of the grid, and launch once"
                                    : "pass a table of the elements, give each a row of the grid, and launch once";
  return finding;
}

} // namespace

std::vector<HostDiagnosis> checkUnfusedLaunches(const HostView &view) {
  std::vector<HostDiagnosis> findings;
  for (const Program &program : view.programs) {
    for (const Program::Loop *loop : longLoopsOf(program))
      if (std::optional<HostDiagnosis> finding =
              isa<ForStmt, CXXForRangeStmt>(loop->stmt) ? launchForEachRow(view, program, *loop) : std::nullopt)
        findings.push_back(std::move(*finding));
    llvm::append_range(findings, findChains(view, program));
  }
  std::erase_if(findings, [](const Finding &finding) { return finding.speedup < kLeastNotedSpeedup; });
  return findings;
}

} // namespace warplint

// A loop that launches for one row at a time now launches for as many as a grid can have along y. That no row needs
// another is left to the trial.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/transform/HostSteps.h"
#include "checks/transform/NewKernel.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::steps {
namespace {

using namespace clang;

void requireFreeAxis(const FunctionDecl &kernel, HostDraft &draft) {
  const Stmt &body = *kernel.getBody();
  const Effects effects = Effects::of(body, draft.forms);
  require(!effects.isOpaque && !effects.prints && !effects.readsClock, Refusal::HiddenEffects);
  require(!Cooperation(kernel).hidesBlock && readsOf(Forms::BlockIndex, 1, body).empty() &&
              readsOf(Forms::GridSize, 1, body).empty(),
          Refusal::KnowsItsPlace);
}

/// Makes the host's variables in `code` parameters of the kernel, which is to work it out itself.
void passVariables(const Stmt &code, const Stmt &loop, llvm::ArrayRef<const VarDecl *> inner, NewKernel &batch,
                   HostDraft &draft) {
  require(draft.isSteady(code, loop, inner), Refusal::ChangesInLoop);
  const Effects effects = Effects::of(code, draft.forms);
  require(effects.isPure() && effects.accesses.empty(), Refusal::HiddenEffects);
  forEachStmt(&code, [&](const Stmt &part) {
    require(!isa<CallExpr, CXXDefaultArgExpr>(part), Refusal::HiddenEffects);
    const VarDecl *variable = variableNamedBy(part);
    if (!variable || llvm::is_contained(inner, variable) || !variable->isLocalVarDeclOrParm())
      return;
    const std::string name = variable->getName().str();
    require(batch.nameOf(batch.parameterFor(name, variable->getType(), name, draft.function)) == name,
            Refusal::OtherForm);
  });
}

} // namespace

void fuseRounds(HostDraft &draft, const Program::Loop &round, const Program::Step &step) {
  const Stmt &stmt = draft.statementOf(step);
  const std::optional<CountedLoop> loop =
      isa<ForStmt>(round.stmt) ? CountedLoop::read(*cast<ForStmt>(round.stmt), draft.forms) : std::nullopt;
  require(loop && !loop->step && !loop->isInclusive && declares(*loop->loop, *loop->counter) &&
              sizeOf(loop->counter->getType(), draft.ast) >= 4,
          Refusal::UncountedLoop);
  draft.requireWholeText(*round.stmt);
  const auto &launch = *cast<CUDAKernelCallExpr>(step.call);
  require(draft.isSteady(*loop->bound, *round.stmt) && draft.isSteady(*launch.getConfig(), *round.stmt) &&
              !loop->bound->HasSideEffects(draft.ast) &&
              (!step.stream() || draft.program.isInvariant(*step.stream(), round)),
          Refusal::ChangesInLoop);
  const FunctionDecl &kernel = draft.kernelOf(step);
  requireFreeAxis(kernel, draft);
  const Expr &grid = *launch.getConfig()->getArg(0)->IgnoreUnlessSpelledInSource();
  require(grid.getType()->isIntegerType() || draft.axesOf(step) == 1, Refusal::BlockShape);

  Writer &text = draft.text;
  NewKernel batch(draft, plainName(kernel).str() + " rows");
  const std::string counter = loop->counter->getName().str(), type = text.spell(loop->counter->getType());
  const std::string first =
      batch.nameOf(batch.parameterFor(counter, loop->counter->getType(), text.name("first"), draft.function));
  Lines work{llvm::formatv("const {0} {1} = {2} + blockIdx.y;", type, counter, first)}, arguments;
  std::vector<const VarDecl *> inner{loop->counter};
  bool isAhead = true;
  for (const Stmt *own : statementsOf(*loop->loop->getBody())) {
    isAhead &= own != &stmt;
    if (!isAhead || !isa<DeclStmt>(own)) {
      require(own == &stmt || draft.onlyChecks(*own), Refusal::WorkBetween);
      continue;
    }
    for (const Decl *decl : cast<DeclStmt>(own)->decls())
      inner.push_back(dyn_cast<VarDecl>(decl));
    passVariables(*own, *round.stmt, inner, batch, draft);
    llvm::append_range(work, text.linesOf(*own, *own));
    text.editor.removeLines(*own);
  }
  for (const Expr *argument : launch.arguments()) {
    passVariables(*argument, *round.stmt, inner, batch, draft);
    arguments.push_back(text.editor.textOf(argument->getSourceRange()));
  }
  work.push_back(batch.copyOf(kernel) + "(" + llvm::join(arguments, ", ") + ");");
  batch.finish("Each row of the grid does what one launch did.", work, launch);

  const std::string rows = text.name("rows"), left = text.operand(*loop->bound, Size::Binding::Sum) + " - " + counter;
  const std::string width = grid.getType()->isIntegerType() ? text.spell(grid) : text.operand(grid) + ".x";
  text.editor.replace(grid.getSourceRange(), "dim3(" + width + ", " + rows + ")");
  text.surround(stmt, stmt, {llvm::formatv("const unsigned {0} = {1} < {2} ? {1} : {2};", rows, left, kMaxGrid[1])},
                {});
  text.rewrite(*loop->loop->getInc(), counter + " += " + std::to_string(kMaxGrid[1]));
  draft.plan.isProved = false;
  draft.assume(Assumption::IterationsApart);
  draft.assume(Assumption::BuffersApart);
}

} // namespace warplint::steps

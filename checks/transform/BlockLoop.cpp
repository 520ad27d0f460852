// A block takes the place of several. Blocks may run in any order, so all that must be shown is that each starts anew.
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

#include <clang/AST/Attr.h>

namespace warplint::steps {
namespace {

using namespace clang;

/// A thread that leaves goes on to the next block's work, so none may leave ahead of the others' barrier or shuffle.
void replaceReturns(const std::vector<const Stmt *> &all, Draft &draft) {
  bool hasParted = false;
  for (const Stmt *stmt : all) {
    const Jumps jumps = jumpsOutOf(*stmt);
    const auto *guard = dyn_cast<IfStmt>(stmt);
    const bool leaveTogether = guard && !guard->getElse() && isUniform(*guard->getCond(), nullptr, draft.forms) &&
                               statementsOf(*guard->getThen()).size() == 1 &&
                               isa<ReturnStmt>(statementsOf(*guard->getThen()).front());
    hasParted |= !jumps.returns.empty() && !leaveTogether;
    require(!jumps.returnsFromLoop && !jumps.hasGoto && !(hasParted && Effects::of(*stmt, draft.forms).synchronises),
            Refusal::LeavesLoop);
    for (const ReturnStmt *exit : jumps.returns) {
      require(!exit->getRetValue(), Refusal::LeavesLoop);
      draft.text.editor.replace(exit->getSourceRange(), "continue");
    }
  }
}

} // namespace

void bindToBlockLoop(Draft &draft, unsigned axis, int64_t blocks) {
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  const Stmt &body = *draft.kernel.getBody();
  const Cooperation cooperation(draft.kernel);
  const Effects whole = Effects::of(body, draft.forms);
  require(!whole.isOpaque && !whole.readsClock, Refusal::HiddenEffects);
  require(!cooperation.hidesBlock && !draft.kernel.hasAttr<CUDAClusterDimsAttr>(), Refusal::KnowsItsPlace);
  require(llvm::none_of(whole.changed, llvm::IsaPred<ParmVarDecl>), Refusal::CarriedInVariable);
  requireIndependentBlocks(whole, draft);
  const std::vector<const Stmt *> all = statementsOf(body);
  replaceReturns(all, draft);

  Writer &text = draft.text;
  const std::string block = text.name("block"), count = text.name("blocks");
  for (const Expr *read : readsOf(Forms::BlockIndex, axis, body))
    text.rewrite(*read, block);
  for (const Expr *read : readsOf(Forms::GridSize, axis, body))
    text.rewrite(*read, count);
  draft.addParameter("const unsigned " + count);
  const char letter = "xyz"[axis];
  Lines opening = text.habits.opening(
      llvm::formatv("for (unsigned {0} = blockIdx.{2}; {0} < {1}; {0} += gridDim.{2})", block, count, letter));
  if (cooperation.inBlock)
    opening.push_back(text.habits.indent + "__syncthreads(); // The last round may still be using shared memory.");
  else if (cooperation.inWarp)
    opening.push_back(text.habits.indent + "__syncwarp();");
  text.surroundBody(opening, {"}"});
  draft.relaunchAll(
      [axis, each = draft.constant("rounds", blocks, "Fewer blocks take less time to start.")](Extents &launch) {
        launch.addedArguments.push_back(launch.grid[axis]);
        launch.grid[axis] = launch.grid[axis].dividedRoundingUp(each);
      });
  draft.assume(Assumption::OrderOfWork);
}

} // namespace warplint::steps

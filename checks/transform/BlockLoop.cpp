// A block takes the place of several. Blocks may run in any order, so all that must be shown is that each starts anew.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

#include <clang/AST/Attr.h>

namespace warplint::steps {
namespace {

using namespace clang;

/// One that waits for another block would now wait for itself.
void requireIndependentBlocks(const Effects &whole, Draft &draft) {
  const bool readsAtomic = llvm::any_of(whole.accesses, [](const MemoryAccess &access) {
    return access.kind == MemoryAccess::Kind::Write && !access.operation.empty();
  });
  for (const Reach reach(draft.kernel); const FunctionDecl *function : reach.functions) {
    const std::string name = function->getQualifiedNameAsString();
    require(llvm::none_of(std::array{"fence", "grid_group", "cluster"},
                          [&](StringRef word) { return StringRef(name).contains(word); }),
            Refusal::ThreadsCooperate);
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      const auto *object = dyn_cast<Expr>(&stmt);
      const VarDecl *root = object && object->isGLValue() && object->getType().isVolatileQualified()
                                ? draft.forms.locationOf(*object).buffer.root
                                : nullptr;
      const bool polls = object && object->getType().isVolatileQualified() && (!root || !isShared(*root));
      require(!polls && !(readsAtomic && isa<WhileStmt, DoStmt>(stmt)), Refusal::ThreadsCooperate);
    });
  }
}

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

void addParameter(const std::string &declaration, Draft &draft) {
  const FunctionDecl *pattern = draft.kernel.getTemplateInstantiationPattern();
  for (const FunctionDecl *own : (pattern ? pattern : &draft.kernel)->redecls()) {
    require(own->getNumParams() > 0 && !own->parameters().back()->isParameterPack() && !own->isExternC(),
            Refusal::OtherForm);
    const SourceLocation end =
        draft.ast.getSourceManager().getExpansionRange(own->parameters().back()->getEndLoc()).getEnd();
    draft.text.editor.wrap(end, "", ", " + declaration);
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
  addParameter("const unsigned " + count, draft);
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

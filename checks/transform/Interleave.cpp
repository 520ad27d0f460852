// A thread takes the place of several, of its own block or of its neighbours, and runs each phase of the kernel for all
// of them before the next. Warps may run in any order between barriers, so whole warps must take the place of whole
// warps.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Interleaving.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// A warp that waits for another would now wait for itself, and a vote would miss the other copies.
void requireIndependentWarps(const Phases &all, Draft &draft) {
  for (const Phases::Phase &phase : all.phases)
    require(llvm::none_of(phase, [](const Stmt *stmt) { return reachesBarrier(*stmt); }), Refusal::ThreadsCooperate);
  for (const Reach reach(draft.kernel); const FunctionDecl *function : reach.functions) {
    require(!plainName(*function).starts_with("__syncthreads_"), Refusal::ThreadsCooperate);
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      const bool isOpen = isLoop(stmt) && (!isa<ForStmt>(stmt) || !cast<ForStmt>(stmt).getInc());
      require(!isOpen || reachesBarrier(stmt) || !Effects::of(stmt, draft.forms).synchronises,
              Refusal::ThreadsCooperate);
    });
  }
}

} // namespace

void bindToInterleavedThreads(Draft &draft, int64_t threads) {
  const Dim3 block = draft.original.commonBlock();
  const unsigned axis = block[2] > 1 ? 2 : block[1] > 1 ? 1 : 0;
  const int64_t size = block[0] * block[1] * block[2];
  require(size != 0 && block[axis] % threads == 0 && size / threads % draft.original.view.target.warpSize == 0,
          Refusal::BlockShape);
  const Cooperation cooperation(draft.kernel);
  require(!cooperation.hidesThread, Refusal::KnowsItsPlace);
  if (cooperation.inWarp)
    draft.requireShuffles();
  const Stmt &body = *draft.kernel.getBody();
  Interleaving interleaving(draft, draft.constant("copies", threads, "Threads whose work one thread does."), body);
  const std::vector<const Expr *> indices = readsOf(Forms::ThreadIndex, axis, body);
  const Phases phases(draft.kernel, body, indices, draft.forms);
  requireIndependentWarps(phases, draft);

  const std::string letter(1, "xyz"[axis]);
  const Size width("blockDim." + letter, 1);
  for (const Expr *read : indices)
    draft.text.rewrite(*read, Size("threadIdx." + letter, 1) + Size(interleaving.copy, 1) * width);
  for (const Expr *read : readsOf(Forms::BlockSize, axis, body))
    draft.text.rewrite(*read, width * interleaving.copies);
  interleaving.widenCarried(phases);
  interleaving.repeat(phases, "");
  draft.relaunchAll(
      [axis, each = interleaving.copies](Extents &launch) { launch.block[axis] = launch.block[axis] / each; });
}

void bindToInterleavedBlocks(Draft &draft, unsigned axis, int64_t blocks) {
  const Stmt &body = *draft.kernel.getBody();
  Interleaving interleaving(draft, draft.constant("blocks", blocks, "Blocks whose work one block does."), body);
  const std::vector<const Expr *> indices = readsOf(Forms::BlockIndex, axis, body);
  std::vector<const Expr *> seeds = indices;
  const Reach reach(draft.kernel);
  require(reach.staticSharedBytes() * blocks <= kPlainSharedBytes, Refusal::SharedLimit);
  for (const VarDecl *array : reach.sharedVariables) {
    require(declares(body, *array) && !array->hasExternalStorage(), Refusal::SharedLimit);
    // Each copy must start where the one array did.
    require(sizeOf(array->getType(), draft.ast) % draft.ast.getDeclAlign(array).getQuantity() == 0, Refusal::OtherForm);
    forEachStmt(&body, [&](const Stmt &stmt) {
      if (variableNamedBy(stmt) == array)
        seeds.push_back(cast<Expr>(&stmt));
    });
    interleaving.widenInPlace(*array);
  }
  const Phases phases(draft.kernel, body, seeds, draft.forms);

  const Size block = Size(std::string("blockIdx.") + "xyz"[axis], 1) * interleaving.copies + Size(interleaving.copy, 1);
  const std::string count = draft.text.name("blocks");
  for (const Expr *read : indices)
    draft.text.rewrite(*read, block);
  for (const Expr *read : readsOf(Forms::GridSize, axis, body))
    draft.text.rewrite(*read, count);
  interleaving.widenCarried(phases);
  interleaving.repeat(phases, block.code + " < " + count);
  draft.addParameter("const unsigned " + count);
  draft.relaunchAll([axis, each = interleaving.copies](Extents &launch) {
    launch.addedArguments.push_back(launch.grid[axis]);
    launch.grid[axis] = launch.grid[axis].dividedRoundingUp(each);
  });
}

} // namespace warplint::steps

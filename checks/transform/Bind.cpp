#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

std::vector<const Expr *> readsOfX(Forms::Builtin builtin, const Draft &draft) {
  return readsOf(builtin, 0, *draft.kernel.getBody());
}

/// Makes the kernel see one thread for each group, in a grid that has as many times the blocks.
void divideIndices(Draft &draft, const Size &lanes, int64_t width) {
  std::vector<const Expr *> divided = width != 0 && draft.original.dependence == BuildDependence::None
                                          ? readAsBlockSize(draft.kernel, 0, width, draft.forms)
                                          : std::vector<const Expr *>();
  if (knowsOnlyFlatIndex(draft.kernel, 0, /*mayKnowCount=*/true, draft.forms)) {
    llvm::append_range(
        divided, llvm::concat<const Expr *>(readsOfX(Forms::ThreadIndex, draft), readsOfX(Forms::BlockSize, draft)));
  } else {
    // Each block's items keep their numbers, though they are now in several.
    divided = readsOfX(Forms::BlockIndex, draft);
    llvm::append_range(divided, readsOfX(Forms::GridSize, draft));
    if (const std::vector<const Expr *> threads = readsOfX(Forms::ThreadIndex, draft); !threads.empty()) {
      const std::string item = draft.text.name("item");
      draft.text.prologue.push_back(
          llvm::formatv("const unsigned {0} = (blockIdx.x % {1} * blockDim.x + threadIdx.x) / {1};", item, lanes.code));
      for (const Expr *thread : threads)
        draft.text.rewrite(*thread, item);
    }
  }
  for (const Expr *read : divided)
    draft.text.rewrite(*read, Size(draft.text.operand(*read), 1) / lanes);
}

/// The parameter that counts the items, where a grid of any shape with a thread for each of them will do.
std::optional<unsigned> countOfItems(Draft &draft) {
  const Expr *count = Items::of(draft.kernel, draft.forms).axes[0].count;
  const auto *parameter =
      count ? dyn_cast_or_null<ParmVarDecl>(variableNamedBy(*count->IgnoreParenImpCasts())) : nullptr;
  return parameter && knowsOnlyLinearIndex(draft.kernel, draft.forms)
             ? std::optional(parameter->getFunctionScopeIndex())
             : std::nullopt;
}

} // namespace

Group bindToLanes(Draft &draft, int64_t lanes) {
  requireLoneThreads(draft);
  draft.requireWholeText();
  draft.requireShuffles();
  draft.tolerate(BuildDependence::Numbers);
  draft.plan.sharers = lanes;
  const Dim3 block = draft.original.commonBlock();
  Group group{draft.text.name("lane"),
              lanes == kWarp ? Size(lanes) : draft.constant("lanes", lanes, "Threads that share an item.")};
  draft.text.prologue.push_back(llvm::formatv("const int {0} = threadIdx.x % {1};", group.index, group.size.code));
  if (lanes < kWarp) {
    const bool isRowWhole = (block[0] != 0 && block[0] % kWarp == 0) || (block[1] == 1 && block[2] == 1);
    group.mask = draft.text.name("mask");
    group.maskDeclaration = llvm::formatv(
        "const unsigned {0} = ((1u << {1}) - 1) << ({2} % 32 - {3});", group.mask, group.size.code,
        isRowWhole ? "threadIdx.x" : "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)",
        group.index);
  }

  if (block[0] == 1) {
    for (const Forms::Builtin builtin : {Forms::ThreadIndex, Forms::BlockSize})
      for (const Expr *read : readsOfX(builtin, draft))
        draft.text.rewrite(*read, builtin == Forms::ThreadIndex ? "0u" : "1u");
    draft.relaunchAll([size = group.size](Extents &launch) { launch.block[0] = size; });
    return group;
  }
  draft.requireWidth(lanes);
  divideIndices(draft, group.size, block[0]);
  draft.relaunchAll([size = group.size, count = countOfItems(draft)](Extents &launch) {
    const auto given = llvm::find_if(launch.gridArguments, [&](const Size &argument) {
      return count && *count < launch.arguments.size() && argument.code == launch.arguments[*count].code;
    });
    if (given != launch.gridArguments.end() && launch.gridArguments.size() == 1)
      *given = size * *given;
    else
      launch.grid[0] = launch.grid[0] * size;
  });
  return group;
}

Group bindToFirstWarp(Draft &draft, const IfStmt &branch, llvm::ArrayRef<ParallelLoop> loops) {
  draft.requireShuffles();
  draft.tolerate(BuildDependence::Settable);
  draft.requireWidth(kWarp);
  const auto *test = dyn_cast<BinaryOperator>(branch.getCond()->IgnoreParenImpCasts());
  const Stmt &block = *branch.getThen(), &body = *draft.kernel.getBody();
  require(test && test->getOpcode() == BO_EQ && !branch.getElse() && isa<CompoundStmt>(block) &&
              draft.parentOf(branch) == &body,
          Refusal::OtherForm);
  const bool isZeroFirst = isa<IntegerLiteral>(test->getLHS()->IgnoreParenImpCasts());
  const Expr &thread = isZeroFirst ? *test->getRHS() : *test->getLHS();
  require(constantOf(isZeroFirst ? *test->getLHS() : *test->getRHS(), draft.ast) == 0 &&
              llvm::is_contained({Polynomial::symbol(Forms::symbolOf(Forms::ThreadIndex)), flatIndex()},
                                 draft.forms.numberOf(thread)),
          Refusal::OtherForm);
  // Lanes that have left would be missed at the shuffles.
  require(!jumpsOutOf(body).leaves(), Refusal::LeavesLoop);
  const std::vector<const Stmt *> all = statementsOf(block);
  for (const Stmt *stmt : llvm::drop_end(all, tailOf(block, loops, draft).size()))
    require(isUniform(*stmt, &block, draft.forms), Refusal::KnowsItsPlace);
  // What the other lanes now change of their own must not be used again.
  for (const VarDecl *variable : Effects::of(block, draft.forms).changed)
    require(usesIn(&block, *variable) == usesIn(&body, *variable), Refusal::CarriedInVariable);
  const Group group{draft.text.operand(thread), kWarp, /*isIndexSigned=*/false};
  draft.text.rewrite(*test, group.index + " < " + group.size.code);
  draft.plan.sharers = kWarp;
  draft.plan.isProved = false;
  return group;
}

Group bindToGridCopies(Draft &draft, llvm::ArrayRef<ParallelLoop> loops, int64_t copies) {
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  require(!Cooperation(draft.kernel).hidesBlock, Refusal::KnowsItsPlace);
  const auto isUsed = [&](unsigned axis) {
    return !readsOf(Forms::BlockIndex, axis, *draft.kernel.getBody()).empty() ||
           !readsOf(Forms::GridSize, axis, *draft.kernel.getBody()).empty();
  };
  const unsigned axis = isUsed(1) ? 2 : 1;
  require(!isUsed(2), Refusal::KnowsItsPlace);
  require(llvm::all_of(loops, [](const ParallelLoop &loop) { return loop.reductions.empty(); }),
          Refusal::CarriedInVariable);

  // Each copy runs what stands beside the loops, at a time of its own. That must change no memory but its block's, and
  // read none that the loops change.
  const Effects whole = Effects::of(*draft.kernel.getBody(), draft.forms);
  require(!whole.isOpaque && !whole.prints && !whole.readsClock, Refusal::HiddenEffects);
  for (const MemoryAccess &access : whole.accesses) {
    const bool isInLoop = loopHolding(access, loops) != nullptr;
    if (access.buffer.root && isShared(*access.buffer.root)) {
      require(!isInLoop || access.kind == MemoryAccess::Kind::Read, Refusal::ThreadsCooperate);
      continue;
    }
    require(isInLoop || !whole.mayStoreTo(access.buffer, draft.overlaps), Refusal::RepeatedStore);
    for (const MemoryAccess &other : whole.accesses)
      draft.plan.isProved &= !mayConflict(access, other, draft) || stayInOneThread(access, other, loops, draft);
  }
  // A barrier may have ordered one thread's stores ahead of another's loads.
  draft.plan.isProved &= !whole.synchronises;

  draft.relaunchAll([axis, count = draft.constant("split", copies, "Blocks that share a loop.")](Extents &launch) {
    launch.grid[axis] = launch.grid[axis] * count;
  });
  draft.assume(Assumption::OrderOfWork);
  draft.plan.sharers = copies;
  draft.plan.suitsAnyGrid = true;
  // An unsigned step may wrap, which keeps the compiler from unrolling the loop.
  return {std::string("blockIdx.") + "xyz" [axis],
          { std::string("int(gridDim.") + "xyz"[axis] + ")", copies },
          /*isIndexSigned=*/false};
}

void bindToThreadLoop(Draft &draft, int64_t items) {
  requireLoneThreads(draft);
  draft.requireWholeText();
  draft.tolerate(BuildDependence::Numbers);
  const Items all = Items::of(draft.kernel, draft.forms);
  const auto &[index, count] = all.axes[0];
  require(index && count && all.guards.size() == 1 && !all.hasOtherTests && !all.work.empty() && !all.axes[1].count &&
              !all.axes[2].count,
          Refusal::Unguarded);
  const Stmt &body = *draft.kernel.getBody();
  const DeclStmt &declaration = *all.declarations.back();
  require(declaration.isSingleDecl() && declaration.getSingleDecl() == index &&
              draft.forms.numberOf(*index->getInit()) == flatIndex(),
          Refusal::OtherForm);
  require(readsPlaceOnlyIn(draft.kernel, declaration), Refusal::KnowsItsPlace);
  // Each item must start as a thread of its own did.
  const Effects whole = Effects::of(body, draft.forms);
  require(!whole.isOpaque && !whole.readsClock, Refusal::HiddenEffects);
  for (const VarDecl *variable : whole.changed)
    require(llvm::any_of(all.work, [&](const Stmt *stmt) { return declares(*stmt, *variable); }),
            Refusal::CarriedInVariable);
  require(isInvariant(*count, **all.guards.begin(), draft.overlaps, draft.forms) &&
              Effects::of(*count, draft.forms).accesses.empty(),
          Refusal::UncountedLoop);
  for (const Stmt *stmt : all.work) {
    const Jumps jumps = jumpsOutOf(*stmt);
    require(!jumps.returnsFromLoop && !jumps.hasGoto, Refusal::LeavesLoop);
    for (const ReturnStmt *exit : jumps.returns) {
      require(!exit->getRetValue(), Refusal::LeavesLoop);
      draft.text.editor.replace(exit->getSourceRange(), "continue");
    }
  }

  const std::string head = llvm::formatv(
      "for ({0} {1} = {2}; {1} < {3}; {1} += gridDim.x * blockDim.x)", draft.text.spell(index->getType()),
      index->getName(), draft.text.spell(*index->getInit()), draft.text.operand(*count, Size::Binding::Sum));
  const IfStmt &guard = *all.guards.front();
  if (holds(&guard, *all.work.front())) {
    draft.text.editor.replace({guard.getIfLoc(), guard.getRParenLoc()}, head);
  } else {
    draft.text.encloseInPlaceOf(guard, *all.work.back(), head);
  }
  draft.text.editor.removeLines(declaration);
  draft.relaunchOwn([each = draft.constant("items per thread", items, "Fewer blocks take less time to start.")](
                        Extents &launch) { launch.grid[0] = launch.grid[0].dividedRoundingUp(each); });
  draft.assume(Assumption::OrderOfWork);
  draft.assume(Assumption::GridCoversItems);
  draft.plan.stridesOverGrid = draft.plan.movesItems = true;
}

} // namespace warplint::steps

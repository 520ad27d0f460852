#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;
using Kind = MemoryAccess::Kind;

/// The block of the launch at hand, with 0 for what the source does not fix.
Dim3 ownBlockOf(const Original &original) {
  require(original.view.launch != nullptr, Refusal::UnseenLaunch);
  Dim3 block = original.blockOf(original.variants.front());
  for (const Variant &variant : original.variants)
    if (variant.launch && variant.launch->place == original.view.launch->place)
      for (const auto [size, own] : llvm::zip(block, original.blockOf(variant)))
        size = size == own ? size : 0;
  return block;
}

/// For a kernel that deals its loops out by an index, and is to get more or fewer of those.
void requireDealt(Draft &draft, llvm::ArrayRef<CountedLoop> dealt) {
  std::vector<ParallelLoop> loops;
  bool sums = false;
  for (const CountedLoop &loop : dealt) {
    // Most iterations are in different threads already.
    const ParallelLoop &own = loops.emplace_back(draft.parallelLoop(*loop.loop, Carried::AsDataDecides));
    require(llvm::all_of(own.reductions, [](const Reduction &sum) { return sum.variable; }), Refusal::CarriedInMemory);
    sums |= !own.reductions.empty();
  }
  const Effects whole = Effects::of(*draft.kernel.getBody(), draft.forms);
  require(!whole.isOpaque && !whole.prints, Refusal::HiddenEffects);
  const auto isBlocksOwn = [](const MemoryAccess &access) {
    return access.buffer.root && isShared(*access.buffer.root);
  };
  for (const MemoryAccess &access : whole.accesses)
    if (isBlocksOwn(access) && loopHolding(access, loops) && access.kind != Kind::Read) {
      require(access.kind == Kind::Update, Refusal::ThreadsCooperate);
      sums = true;
    }
  // What stands beside the loops is done by every thread, and so more often now. Only a sum's atomic may.
  for (const MemoryAccess &access : llvm::make_filter_range(whole.accesses, std::not_fn(isBlocksOwn))) {
    require(loopHolding(access, loops) ||
                (access.kind == Kind::Update ? sums : !whole.mayStoreTo(access.buffer, draft.overlaps)),
            Refusal::RepeatedStore);
    for (const MemoryAccess &other : whole.accesses)
      draft.plan.isProved &=
          !mayConflict(access, other, draft) || stayInOneThread(access, other, loops, draft, Carried::AsDataDecides);
  }
  draft.plan.isProved &= !sums && !whole.synchronises;
  draft.assume(sums ? Assumption::OrderOfSums : Assumption::OrderOfWork);
}

void requireAnyGrid(Draft &draft, unsigned axis) {
  draft.tolerate(BuildDependence::Settable);
  const std::optional<std::vector<CountedLoop>> loops =
      loopsDealtBy(draft.kernel, Forms::BlockIndex, axis, draft.forms);
  require(loops && !Cooperation(draft.kernel).hidesBlock, Refusal::KnowsItsPlace);
  requireDealt(draft, *loops);
}

/// Whether each block is one warp that would not notice others beside it, along y.
bool isLoneWarp(Draft &draft) {
  const Cooperation cooperation(draft.kernel);
  return draft.original.commonBlock() == Dim3{kWarp, 1, 1} && draft.original.view.target.warpSize == kWarp &&
         !draft.original.surroundings.mayBeBuiltForAmd && !cooperation.inBlock && !cooperation.hidesBlock &&
         !Effects::of(*draft.kernel.getBody(), draft.forms).isOpaque &&
         llvm::all_of(Reach(draft.kernel).functions, [](const FunctionDecl *function) {
           return !function->getBody() || readsOf(Forms::ThreadIndex, 1, *function->getBody()).empty();
         });
}

/// `known` is the old size, or 0.
Relaunch resizeAxis(Draft &draft, unsigned axis, int64_t known, int64_t size) {
  Forms &forms = draft.forms;
  if (!knowsOnlyFlatIndex(draft.kernel, axis, /*mayKnowCount=*/true, forms)) {
    const std::optional<std::vector<CountedLoop>> loops = loopsDealtBy(draft.kernel, Forms::ThreadIndex, axis, forms);
    require(loops.has_value(), Refusal::KnowsItsPlace);
    requireDealt(draft, *loops);
    return [=](Extents &launch) { launch.block[axis] = size; };
  }
  if (known != 0 && known % size == 0)
    return [=](Extents &launch) {
      std::tie(launch.grid[axis], launch.block[axis]) = std::pair(launch.grid[axis] * (known / size), size);
    };
  const bool isMultiple = known != 0 && size % known == 0;
  if (Items::of(draft.kernel, forms).axes[axis].count &&
      knowsOnlyFlatIndex(draft.kernel, axis, /*mayKnowCount=*/false, forms)) {
    draft.assume(Assumption::GridCoversItems);
    return [=](Extents &launch) {
      Size &grid = launch.grid[axis];
      grid = isMultiple ? grid.dividedRoundingUp(size / known) : (grid * launch.block[axis]).dividedRoundingUp(size);
      launch.block[axis] = size;
    };
  }
  // No thread may be added, so a grid that does not divide stays as it is.
  require(isMultiple, Refusal::Unguarded);
  return [=](Extents &launch) {
    Size &grid = launch.grid[axis];
    launch.block[axis] = grid.ifMultipleOf(size / known, size, launch.block[axis]);
    grid = grid.ifMultipleOf(size / known, grid / (size / known), grid);
  };
}

} // namespace

void reshapeBlocks(Draft &draft, const Dim3 &block) {
  draft.tolerate(BuildDependence::Numbers);
  requireLoneThreads(draft);
  const Dim3 known = ownBlockOf(draft.original), common = draft.original.commonBlock();
  for (const unsigned axis : llvm::seq(3U)) {
    if (block[axis] == 0 || block[axis] == known[axis])
      continue;
    const std::vector<const Expr *> constants = common[axis] != 0 && draft.original.dependence == BuildDependence::None
                                                    ? readAsBlockSize(draft.kernel, axis, common[axis], draft.forms)
                                                    : std::vector<const Expr *>();
    for (const Expr *constant : constants)
      draft.text.rewrite(*constant, Twine("blockDim.") + Twine("xyz"[axis]));
    // Where the source does not bound the grid, a recording may show that it is far from the limit.
    constexpr int64_t kMargin = 8;
    if (const KernelView &view = draft.original.view;
        axis > 0 && view.launch->recorded && block[axis] < known[axis] &&
        kMargin * view.exploration.plainRuns().front().scenario.grid[axis] * known[axis] < block[axis] * kMaxGrid[axis])
      draft.assume(Assumption::GridWithinLimit);
    const Relaunch relaunch = resizeAxis(draft, axis, known[axis], block[axis]);
    if (constants.empty()) {
      draft.relaunchOwn(relaunch);
    } else {
      draft.requireWholeText();
      draft.relaunchAll(relaunch);
    }
  }
  draft.assume(Assumption::OrderOfWork);
}

void reshapeTeam(Draft &draft, int64_t width) {
  draft.tolerate(BuildDependence::Numbers);
  const Symbol size = Forms::symbolOf(Forms::BlockSize);
  bool sharesLoop = false;
  forEachStmt(draft.kernel.getBody(), [&](const Stmt &stmt) {
    const std::optional<CountedLoop> loop =
        isa<ForStmt>(stmt) ? CountedLoop::read(cast<ForStmt>(stmt), draft.forms) : std::nullopt;
    sharesLoop |= loop && loop->stepForm(draft.forms).mentions(size);
  });
  require(sharesLoop, Refusal::OtherForm);
  // The trial gives a block all the shared memory that there is, so it would not see that a launch gives too little.
  require(llvm::none_of(Reach(draft.kernel).sharedVariables,
                        [](const VarDecl *array) { return array->hasExternalStorage(); }),
          Refusal::SharedLimit);
  require(draft.original.view.launch != nullptr, Refusal::UnseenLaunch);
  draft.relaunchOwn([width](Extents &launch) { launch.block[0] = width; });
  draft.assume(Assumption::OrderOfSums);
  draft.plan.isProved = false;
}

void reshapeGrid(Draft &draft, unsigned axis, int64_t factor) {
  requireAnyGrid(draft, axis);
  draft.relaunchOwn([axis, more = draft.constant("grid factor", factor, "More blocks keep the GPU full.")](
                        Extents &launch) { launch.grid[axis] = launch.grid[axis] * more; });
  draft.plan.sharers = factor;
  draft.plan.suitsAnyGrid = draft.plan.stridesOverGrid = true;
}

void reshapeToFewerBlocks(Draft &draft, unsigned axis, int64_t divisor) {
  requireAnyGrid(draft, axis);
  draft.relaunchOwn([axis, trips = draft.constant("trips", divisor, "Fewer blocks start and finish less often.")](
                        Extents &launch) { launch.grid[axis] = launch.grid[axis].dividedRoundingUp(trips); });
}

void reshapeByPacking(Draft &draft, int64_t blocks) {
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  const Stmt &body = *draft.kernel.getBody();
  const Dim3 block = draft.original.commonBlock();
  if (!isLoneWarp(draft))
    requireLoneThreads(draft);
  require(readsOf(Forms::ThreadIndex, 1, body).empty() && readsOf(Forms::BlockSize, 1, body).empty(),
          Refusal::KnowsItsPlace);
  require(block[1] == 1, Refusal::BlockShape);
  const std::string name = draft.text.name("block");
  draft.text.prologue.push_back("const unsigned " + name + " = blockIdx.x * blockDim.y + threadIdx.y;");
  for (const Expr *read : readsOf(Forms::BlockIndex, 0, body))
    draft.text.rewrite(*read, name);
  for (const Expr *read : readsOf(Forms::GridSize, 0, body))
    draft.text.rewrite(*read, Size("gridDim.x * blockDim.y", 1, Size::Binding::Product));
  draft.relaunchAll([rows = draft.constant("rows", blocks, "Items that share a block.")](Extents &launch) {
    Size &grid = launch.grid[0];
    launch.block[1] = grid.ifMultipleOf(rows, rows, 1);
    grid = grid.ifMultipleOf(rows, grid / rows, grid);
  });
  draft.assume(Assumption::OrderOfWork);
}

void reshapeToItems(Draft &draft) {
  draft.tolerate(BuildDependence::Settable);
  const Expr *count = Items::of(draft.kernel, draft.forms).axes[0].count;
  const auto *parameter =
      count ? dyn_cast_or_null<ParmVarDecl>(variableNamedBy(*count->IgnoreParenImpCasts())) : nullptr;
  const std::optional<int64_t> fixed = count ? constantOf(*count, draft.ast) : std::nullopt;
  require(parameter || (fixed && !draft.kernel.isTemplateInstantiation()), Refusal::Unguarded);
  const Effects whole = Effects::of(*draft.kernel.getBody(), draft.forms);
  require(!whole.isOpaque && readsOf(Forms::GridSize, 0, *draft.kernel.getBody()).empty() &&
              !Cooperation(draft.kernel).hidesBlock,
          Refusal::KnowsItsPlace);
  const Size written(parameter ? "" : draft.text.operand(*count), fixed.value_or(0));
  draft.relaunchOwn(
      [written, index = parameter ? std::optional(parameter->getFunctionScopeIndex()) : std::nullopt](Extents &launch) {
        // One block more than a whole number needs, so that a count of 0 still makes a launch.
        if (!index || *index < launch.arguments.size())
          launch.grid[0] = (index ? launch.arguments[*index] : written) / launch.block[0] + 1;
      });
  draft.assume(Assumption::GridCoversItems);
  draft.plan.hasNewGrid = draft.plan.movesItems = true;
}

} // namespace warplint::steps

// A thread takes the place of several, of its own block or of its neighbours, and runs each phase of the kernel for all
// of them before the next. Warps may run in any order between barriers, so whole warps must take the place of whole
// warps.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Phases.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

#include <clang/AST/Attr.h>

namespace warplint::steps {
namespace {

using namespace clang;

class Interleaving {
public:
  Interleaving(Draft &draft, Size copies)
      : copies(std::move(copies)), copy(draft.text.name("copy")), draft(draft), text(draft.text),
        body(*draft.kernel.getBody()) {
    draft.tolerate(BuildDependence::Numbers);
    draft.requireWholeText();
    const Effects whole = Effects::of(body, draft.forms);
    require(!whole.isOpaque && !whole.readsClock, Refusal::HiddenEffects);
    require(!Cooperation(draft.kernel).hidesBlock && !draft.kernel.hasAttr<CUDAClusterDimsAttr>(),
            Refusal::KnowsItsPlace);
    requireIndependentBlocks(whole, draft);
    forEachStmt(&body, [](const Stmt &stmt) { require(!isa<LambdaExpr, GotoStmt>(stmt), Refusal::OtherForm); });
  }

  /// The variable becomes an array with an element for each copy, but for its declaration.
  void indexMentionsOf(const VarDecl &variable) {
    forEachStmt(&body, [&](const Stmt &stmt) {
      if (variableNamedBy(stmt) == &variable)
        text.rewrite(cast<Expr>(stmt), variable.getName() + "[" + copy + "]");
    });
  }

  void widenInPlace(const VarDecl &variable) { text.editor.wrap(variable.getLocation(), "", "[" + copies.code + "]"); }

  /// `condition` says which copies there are, and is empty if all are.
  void repeat(const Phases &all, const std::string &condition) {
    require(!all.phases.empty(), Refusal::OtherForm);
    // The variables of one declaration stay together.
    llvm::SetVector<const VarDecl *> arrays = all.carried;
    llvm::SmallPtrSet<const Stmt *, 8> hoisted;
    for (const VarDecl *variable : all.carried) {
      require(!isa<ParmVarDecl>(variable) && !variable->getType()->isReferenceType(), Refusal::CarriedInVariable);
      if (const DeclStmt *declaration = declarationIn(all, *variable)) {
        hoisted.insert(declaration);
        arrays.insert_range(variablesOf(*declaration));
      } else {
        widenInPlace(*variable);
      }
    }
    for (const VarDecl *variable : arrays)
      indexMentionsOf(*variable);

    const std::string head = llvm::formatv("for (int {0} = 0; {0} < {1}; ++{0}){2}", copy, copies.code,
                                           condition.empty() ? "" : " if (" + condition + ")");
    for (const Phases::Phase &phase : all.phases) {
      Lines before;
      for (const Stmt *stmt : phase)
        if (hoisted.contains(stmt))
          hoist(*cast<DeclStmt>(stmt), phase, before);
      replaceReturns(phase);
      before.emplace_back("#pragma unroll");
      text.enclose(*phase.front(), *phase.back(), head);
      text.surround(*phase.front(), *phase.back(), before, {});
    }
    draft.assume(Assumption::OrderOfWork);
  }

  const Size copies;
  const std::string copy;

private:
  static std::vector<const VarDecl *> variablesOf(const DeclStmt &declaration) {
    require(llvm::all_of(declaration.decls(), llvm::IsaPred<VarDecl>), Refusal::OtherForm);
    return {llvm::map_iterator(declaration.decl_begin(), llvm::CastTo<VarDecl>),
            llvm::map_iterator(declaration.decl_end(), llvm::CastTo<VarDecl>)};
  }

  /// Null if it is declared outside the phases.
  static const DeclStmt *declarationIn(const Phases &all, const VarDecl &variable) {
    for (const Phases::Phase &phase : all.phases)
      for (const Stmt *stmt : phase)
        if (isa<DeclStmt>(stmt) && declares(*stmt, variable))
          return cast<DeclStmt>(stmt);
    return nullptr;
  }

  std::string spellAssignable(QualType type) {
    const auto *pointer = dyn_cast<PointerType>(type.getTypePtr());
    if (!pointer)
      return text.spell(type) + " ";
    const QualType target = pointer->getPointeeType();
    require(!target->isArrayType() && !target->isFunctionType() && !target->isPointerType(), Refusal::UnknownType);
    return (target.hasQualifiers() ? target.getQualifiers().getAsString() + " " : "") + text.spell(target) + " *";
  }

  /// The arrays are declared ahead of the phase, and the declaration becomes assignments.
  void hoist(const DeclStmt &declaration, const Phases::Phase &phase, Lines &before) {
    Lines assignments;
    for (const VarDecl *variable : variablesOf(declaration)) {
      const QualType type = variable->getType();
      require(type.isTrivialType(draft.ast) && !type->isArrayType() && !type.isVolatileQualified() &&
                  !variable->hasAttrs() && variable->getInitStyle() == VarDecl::CInit,
              Refusal::CarriedInVariable);
      // It would now hide a namesake from the statements ahead of it.
      for (const Stmt *stmt : llvm::ArrayRef(phase).take_until([&](const Stmt *own) { return own == &declaration; }))
        forEachStmt(stmt, [&](const Stmt &part) {
          const VarDecl *other = variableNamedBy(part);
          require(!other || other->getName() != variable->getName() || declares(*stmt, *other), Refusal::OtherForm);
        });
      before.push_back(llvm::formatv("{0}{1}[{2}];", spellAssignable(type), variable->getName(), copies.code));
      if (variable->hasInit())
        assignments.push_back(
            llvm::formatv("{0}[{1}] = {2};", variable->getName(), copy, text.spell(*variable->getInit())));
    }
    text.replace(declaration, declaration, assignments);
  }

  /// A copy that leaves makes way for the next, so nothing may follow its phase.
  void replaceReturns(const Phases::Phase &phase) {
    const bool waits = llvm::any_of(phase, [](const Stmt *stmt) { return reachesBarrier(*stmt); });
    for (const Stmt *stmt : phase) {
      const Jumps jumps = jumpsOutOf(*stmt);
      require(!jumps.any() || (phase.back() == statementsOf(body).back() && !waits && !jumps.returnsFromLoop),
              Refusal::LeavesLoop);
      for (const ReturnStmt *exit : jumps.returns) {
        require(!exit->getRetValue(), Refusal::LeavesLoop);
        text.editor.replace(exit->getSourceRange(), "continue");
      }
    }
  }

  Draft &draft;
  Writer &text;
  const Stmt &body;
};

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
  Interleaving interleaving(draft, draft.constant("copies", threads, "Threads whose work one thread does."));
  const Stmt &body = *draft.kernel.getBody();
  const std::vector<const Expr *> indices = readsOf(Forms::ThreadIndex, axis, body);
  const Phases phases(draft.kernel, indices, draft.forms);
  requireIndependentWarps(phases, draft);

  const std::string letter(1, "xyz"[axis]);
  const Size width("blockDim." + letter, 1);
  for (const Expr *read : indices)
    draft.text.rewrite(*read, Size("threadIdx." + letter, 1) + Size(interleaving.copy, 1) * width);
  for (const Expr *read : readsOf(Forms::BlockSize, axis, body))
    draft.text.rewrite(*read, width * interleaving.copies);
  interleaving.repeat(phases, "");
  draft.relaunchAll(
      [axis, each = interleaving.copies](Extents &launch) { launch.block[axis] = launch.block[axis] / each; });
}

void bindToInterleavedBlocks(Draft &draft, unsigned axis, int64_t blocks) {
  Interleaving interleaving(draft, draft.constant("blocks", blocks, "Blocks whose work one block does."));
  const Stmt &body = *draft.kernel.getBody();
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
    interleaving.indexMentionsOf(*array);
  }
  const Phases phases(draft.kernel, seeds, draft.forms);

  const Size block = Size(std::string("blockIdx.") + "xyz"[axis], 1) * interleaving.copies + Size(interleaving.copy, 1);
  const std::string count = draft.text.name("blocks");
  for (const Expr *read : indices)
    draft.text.rewrite(*read, block);
  for (const Expr *read : readsOf(Forms::GridSize, axis, body))
    draft.text.rewrite(*read, count);
  interleaving.repeat(phases, block.code + " < " + count);
  draft.addParameter("const unsigned " + count);
  draft.relaunchAll([axis, each = interleaving.copies](Extents &launch) {
    launch.addedArguments.push_back(launch.grid[axis]);
    launch.grid[axis] = launch.grid[axis].dividedRoundingUp(each);
  });
}

} // namespace warplint::steps

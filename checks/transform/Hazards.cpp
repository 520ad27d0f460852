#include "checks/transform/Hazards.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/measure/Races.h"

namespace warplint {

using namespace clang;
using Kind = MemoryAccess::Kind;

bool mayConflict(const MemoryAccess &a, const MemoryAccess &b, const Draft &draft) {
  const bool commute = a.kind == Kind::Update && b.kind == Kind::Update && a.operation == b.operation;
  return (a.kind != Kind::Read || b.kind != Kind::Read) && !commute && mayOverlap(a.buffer, b.buffer, draft.overlaps);
}

void requireLoneThreads(const Draft &draft) {
  const Cooperation cooperation(draft.kernel);
  require(!cooperation.inBlock && !cooperation.inWarp, Refusal::ThreadsCooperate);
  for (const std::vector<Observations> &group : draft.original.view.exploration.allRuns())
    for (const Observations &run : group)
      require(llvm::none_of(run.traces, lanesPassValues), Refusal::ThreadsCooperate);
  require(!cooperation.hidesThread && !cooperation.hidesBlock, Refusal::KnowsItsPlace);
}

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

/// Gives the effects of the whole kernel.
static Effects requireUnfenced(Draft &draft) {
  draft.tolerate(BuildDependence::Numbers);
  Effects whole = Effects::of(*draft.kernel.getBody(), draft.forms);
  require(!whole.isOpaque &&
              llvm::none_of(Reach(draft.kernel).functions,
                            [](const FunctionDecl *function) { return plainName(*function).contains("fence"); }),
          Refusal::HiddenEffects);
  return whole;
}

static bool observesSums(const MemoryAccess &access, const Buffer &target, const Draft &draft) {
  return (access.kind != Kind::Update || access.operation != "atomicAdd") &&
         mayOverlap(access.buffer, target, draft.overlaps);
}

void requireOnlySums(const Buffer &target, Draft &draft) {
  require(llvm::none_of(requireUnfenced(draft).accesses,
                        [&](const MemoryAccess &access) { return observesSums(access, target, draft); }),
          Refusal::Overlap);
}

void requireUnobserved(const CallExpr &atomic, llvm::ArrayRef<const Stmt *> code, Draft &draft) {
  const QualType type = atomic.getType();
  require(builtinNameOf(&atomic) == "atomicAdd" && atomic.getNumArgs() == 2 && type->isArithmeticType() &&
              llvm::is_contained(innerStatementsOf(*draft.parentOf(atomic)), &atomic),
          Refusal::OtherForm);
  const Effects whole = requireUnfenced(draft);
  // In a helper it may be any buffer that the kernel adds to.
  std::vector<Buffer> targets;
  for (const MemoryAccess &access : whole.accesses)
    if (&draft.function == &draft.kernel ? access.site == &atomic : access.kind == MemoryAccess::Kind::Update)
      targets.push_back(access.buffer);
  for (const Buffer &target : targets) {
    const auto observes = [&](const MemoryAccess &access) { return observesSums(access, target, draft); };
    require((target.root && isShared(*target.root) && &draft.function == &draft.kernel) ||
                llvm::none_of(whole.accesses, observes),
            Refusal::Overlap);
    for (const Stmt *stmt : code) {
      const Effects effects = Effects::of(*stmt, draft.forms);
      require(!effects.synchronises && llvm::none_of(effects.accesses, observes), Refusal::Overlap);
    }
  }
  draft.assume(type->isIntegerType() ? Assumption::OrderOfWork : Assumption::OrderOfSums);
}

const ParallelLoop *loopHolding(const MemoryAccess &access, llvm::ArrayRef<ParallelLoop> loops) {
  const auto *found =
      llvm::find_if(loops, [&](const ParallelLoop &loop) { return holds(loop.loop->getBody(), *access.site); });
  return found == loops.end() ? nullptr : found;
}

const Stmt &commonStatementOf(llvm::ArrayRef<const Stmt *> parts, const Draft &draft) {
  const Stmt *common = parts.front();
  while (!llvm::all_of(parts, [&](const Stmt *part) { return holds(common, *part); }))
    common = draft.parentOf(*common);
  return *common;
}

std::vector<const Stmt *> loopsAround(const Stmt &stmt, const Draft &draft) {
  std::vector<const Stmt *> loops;
  for (const Stmt *outer = draft.parentOf(stmt); outer; outer = draft.parentOf(*outer))
    if (isLoop(*outer))
      loops.push_back(outer);
  return loops;
}

/// Whether it has one value for as long as the thread runs.
static bool isFixed(const Polynomial &form, Forms &forms) {
  return !form.anySymbol([&](Symbol symbol) {
    const Forms::Meaning &meaning = forms.meaningOf(symbol);
    return meaning.isUnknown || !meaning.loads.empty() || llvm::any_of(meaning.variables, [&](const VarDecl *variable) {
             return !isa<ParmVarDecl>(variable) || !forms.mutationsOf(*variable).changesOf(*variable).empty();
           });
  });
}

bool stayInOneThread(const MemoryAccess &a, const MemoryAccess &b, llvm::ArrayRef<ParallelLoop> loops, Draft &draft,
                     Carried most) {
  Forms &forms = draft.forms;
  const ParallelLoop *first = loopHolding(a, loops), *second = loopHolding(b, loops);
  if (!first || !second)
    return false;
  if (first == second && llvm::all_of(loopsAround(*first->loop, draft), [&](const Stmt *outer) {
        const std::optional<CountedLoop> counted =
            isa<ForStmt>(outer) ? CountedLoop::read(*cast<ForStmt>(outer), forms) : std::nullopt;
        const Carried carried = counted ? carriedInMemory(*counted, {}, draft.overlaps, forms) : Carried::Something;
        if (carried == Carried::AsDataDecides && most == carried)
          draft.assume(Assumption::IterationsApart);
        return carried <= most;
      }))
    return true;
  // Otherwise each element must go to the same thread every time.
  const Symbol counter = forms.symbolOf(*first->counter);
  const Polynomial start = forms.numberOf(*first->start), step = first->stepForm(forms);
  const std::optional<Polynomial> weight = a.offset.coefficientOf(counter);
  return startTogether(a.buffer, b.buffer, draft.overlaps) && a.bytes == b.bytes && weight &&
         a.offset == b.offset.substitute(forms.symbolOf(*second->counter), Polynomial::symbol(counter)) &&
         start == forms.numberOf(*second->start) && step == second->stepForm(forms) &&
         llvm::all_of(std::array{a.offset.substitute(counter, {}), *weight, start, step},
                      [&](const Polynomial &form) { return isFixed(form, forms); });
}

bool coversIndices(const ParallelLoop &loop, Draft &draft) {
  Forms &forms = draft.forms;
  const Polynomial start = forms.numberOf(*loop.start), width = Polynomial::symbol(Forms::symbolOf(Forms::BlockSize));
  return loopsDealtBy(draft.kernel, Forms::ThreadIndex, 0, forms) && !loop.isInclusive && loop.reductions.empty() &&
         declares(*loop.loop, *loop.counter) &&
         (start == flatIndex()
              ? loop.stepForm(forms) == width * Polynomial::symbol(Forms::symbolOf(Forms::GridSize)) &&
                    loopsDealtBy(draft.kernel, Forms::BlockIndex, 0, forms)
              : start == Polynomial::symbol(Forms::symbolOf(Forms::ThreadIndex)) && loop.stepForm(forms) == width);
}

void requireOwnAccesses(const ParallelLoop &loop, Draft &draft) {
  const Effects whole = Effects::of(*draft.kernel.getBody(), draft.forms);
  for (const MemoryAccess &access : whole.accesses)
    for (const MemoryAccess &other : whole.accesses)
      require(!holds(loop.loop, *access.site) || !mayConflict(access, other, draft) ||
                  stayInOneThread(access, other, loop, draft),
              Refusal::Overlap);
}

void requireItemsInAnyOrder(const CountedLoop &dealt, Draft &draft) {
  // Quotients seldom show that stores are apart. Most iterations are in different threads already, so those that met
  // would race.
  const std::vector<MemoryAccess> accesses = Effects::of(*dealt.loop, draft.forms).accesses;
  const bool readsItsStores = llvm::any_of(accesses, [&](const MemoryAccess &load) {
    return (load.kind == MemoryAccess::Kind::Read || !load.operation.empty()) &&
           llvm::any_of(accesses, [&](const MemoryAccess &other) { return mayConflict(load, other, draft); });
  });
  const ParallelLoop loop =
      draft.parallelLoop(*dealt.loop, readsItsStores ? Carried::AsDataDecides : Carried::Something);
  require(coversIndices(loop, draft), Refusal::OtherForm);
  requireOwnAccesses(loop, draft);
}

} // namespace warplint

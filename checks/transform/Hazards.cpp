#include "checks/transform/Hazards.h"

#include "checks/facts/Statements.h"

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
  require(!cooperation.hidesThread && !cooperation.hidesBlock, Refusal::KnowsItsPlace);
}

const ParallelLoop *loopHolding(const MemoryAccess &access, llvm::ArrayRef<ParallelLoop> loops) {
  const auto *found =
      llvm::find_if(loops, [&](const ParallelLoop &loop) { return holds(loop.loop->getBody(), *access.site); });
  return found == loops.end() ? nullptr : found;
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

} // namespace warplint

// Lanes that repeat one thread's code must not each make its stores.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;
using Kind = MemoryAccess::Kind;

bool callsSharedLoop(const Stmt &code, llvm::ArrayRef<ParallelLoop> loops, const Draft &draft) {
  bool calls = false;
  forEachStmt(&code, [&](const Stmt &part) {
    if (const FunctionDecl *callee = isa<CallExpr>(part) ? cast<CallExpr>(part).getDirectCallee() : nullptr)
      calls |= llvm::any_of(
          loops, [&](const ParallelLoop &loop) { return Reach(*callee).holdsTextOf(draft.functionOf(*loop.loop)); });
  });
  return calls;
}

/// Whether one lane could run it while the others do not.
bool needsNoGroup(const Stmt &stmt, llvm::ArrayRef<ParallelLoop> loops, Draft &draft) {
  const Effects effects = Effects::of(stmt, draft.forms);
  return !effects.isOpaque && !effects.synchronises && !jumpsOutOf(stmt).any() &&
         !callsSharedLoop(stmt, loops, draft) &&
         llvm::none_of(loops, [&](const ParallelLoop &loop) { return holds(&stmt, *loop.loop); });
}

class FirstLane {
public:
  FirstLane(Draft &draft, const Stmt &code, llvm::ArrayRef<ParallelLoop> loops, const Group &group)
      : draft(draft), loops(loops), group(group), tail(tailOf(code, loops, draft)) {}

  void guardStoresIn(const Stmt &code) {
    if (llvm::any_of(loops, [&](const ParallelLoop &loop) { return loop.loop == &code; })) {
      require(!callsSharedLoop(code, loops, draft), Refusal::OtherForm);
      return;
    }
    // Lanes that each read a clock would part ways.
    require(!Effects::of(code, draft.forms).readsClock, Refusal::HiddenEffects);
    if (!stores(code))
      return;
    const std::vector<const Stmt *> inner = innerStatementsOf(code);
    for (const Stmt *child : code.children())
      require(!child || llvm::is_contained(inner, child) || !stores(*child), Refusal::RepeatedStore);
    require(!inner.empty(), Refusal::RepeatedStore);
    for (llvm::ArrayRef<const Stmt *> rest = inner; !rest.empty();) {
      const auto run = rest == llvm::ArrayRef(tail)
                           ? rest
                           : (isa<CompoundStmt>(code) ? rest : rest.take_front()).take_while([&](const Stmt *stmt) {
                               return onlyStores(*stmt) && !llvm::is_contained(tail, stmt);
                             });
      if (run.empty()) {
        guardStoresIn(*rest.consume_front());
        continue;
      }
      draft.text.enclose(*run.front(), *run.back(), "if (" + group.index + " == 0)");
      llvm::append_range(guarded, run);
      rest = rest.drop_front(run.size());
    }
  }

  /// Whether no lane can touch what another one stores.
  bool keepsLanesApart(const Stmt &code) {
    const Effects effects = Effects::of(code, draft.forms);
    bool areApart = true;
    for (const MemoryAccess &a : effects.accesses)
      for (const MemoryAccess &b : effects.accesses)
        if (b.kind != Kind::Read && mayConflict(a, b, draft) && !areOrdered(a, b) &&
            !stayInOneThread(a, b, loops, draft)) {
          // The trial cannot make pointers overlap in an unknown way.
          require(!a.buffer.root || !b.buffer.root || startTogether(a.buffer, b.buffer, draft.overlaps),
                  Refusal::Overlap);
          areApart = false;
        }
    return areApart;
  }

private:
  const Draft::Copy *copyAt(const MemoryAccess &access) const {
    const auto found = draft.privatised.find(access.site->IgnoreParens());
    return found == draft.privatised.end() ? nullptr : &found->second;
  }

  bool stores(const Stmt &code) const {
    const Effects effects = Effects::of(code, draft.forms);
    return effects.isOpaque || effects.prints || llvm::any_of(effects.accesses, [&](const MemoryAccess &access) {
             return access.kind != Kind::Read && !copyAt(access);
           });
  }

  /// Whether the other lanes can do without it.
  bool onlyStores(const Stmt &stmt) const {
    const Effects effects = Effects::of(stmt, draft.forms);
    return !isa<DeclStmt, CompoundStmt, SwitchCase>(stmt) && stores(stmt) && needsNoGroup(stmt, loops, draft) &&
           llvm::all_of(effects.changed, [&](const VarDecl *variable) { return declares(stmt, *variable); }) &&
           llvm::none_of(effects.accesses,
                         [&](const MemoryAccess &access) { return access.kind != Kind::Read && copyAt(access); });
  }

  bool isFirstLanes(const MemoryAccess &access) const {
    return llvm::any_of(guarded, [&](const Stmt *stmt) { return holds(stmt, *access.site); });
  }

  bool areOrdered(const MemoryAccess &access, const MemoryAccess &store) const {
    if (const Draft::Copy *copy = copyAt(store))
      return copyAt(access) && copyAt(access)->name == copy->name && loopsAround(*copy->first, draft).empty();
    if (!isFirstLanes(store) || copyAt(access))
      return false;
    // Every lane has made its load by the time that it gives a value to an exchange.
    const SourceManager &sources = draft.ast.getSourceManager();
    return isFirstLanes(access) ||
           (access.kind == Kind::Read && llvm::any_of(draft.exchanges, [&](const Stmt *exchange) {
              return loopsAround(*exchange, draft).empty() &&
                     holds(draft.parentOf(draft.text.wholeOf(*exchange)), *store.site) &&
                     sources.isBeforeInTranslationUnit(access.site->getEndLoc(), exchange->getEndLoc()) &&
                     sources.isBeforeInTranslationUnit(exchange->getEndLoc(), store.site->getBeginLoc());
            }));
  }

  Draft &draft;
  const llvm::ArrayRef<ParallelLoop> loops;
  const Group &group;
  const std::vector<const Stmt *> tail;
  std::vector<const Stmt *> guarded;
};

} // namespace

std::vector<const Stmt *> tailOf(const Stmt &code, llvm::ArrayRef<ParallelLoop> loops, Draft &draft) {
  // The first lane's store of a sum that was kept in memory may come anywhere after its loop.
  const auto keepsSumInMemory = [](const ParallelLoop &loop) {
    return llvm::any_of(loop.reductions, [](const Reduction &reduction) { return !reduction.variable; });
  };
  if (llvm::any_of(loops, keepsSumInMemory))
    return {};
  const std::vector<const Stmt *> all = statementsOf(code);
  const auto after =
      llvm::find_if_not(llvm::reverse(all), [&](const Stmt *stmt) { return needsNoGroup(*stmt, loops, draft); });
  return {
      std::find_if(after.base(), all.end(), [&](const Stmt *stmt) { return Effects::of(*stmt, draft.forms).isSeen(); }),
      all.end()};
}

void bindStoresToFirstLane(Draft &draft, const Stmt &code, llvm::ArrayRef<ParallelLoop> loops, const Group &group) {
  FirstLane first(draft, code, loops, group);
  first.guardStoresIn(code);
  const bool areApart = first.keepsLanesApart(code);
  draft.plan.isProved &= areApart;
}

} // namespace warplint::steps

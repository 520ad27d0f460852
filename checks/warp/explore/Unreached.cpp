#include "checks/warp/explore/Unreached.h"

#include "checks/ast/Bounds.h"
#include "checks/program/Offload.h"
#include "checks/program/UnitIndex.h"

namespace warplint {
using namespace clang;
namespace {

/// The loops that run only if the arm is taken: those in it, or those behind the branch if its other arm jumps.
std::vector<const Stmt *> loopsBehind(const Stmt &branch, unsigned arm, bool otherJumps, const FunctionDecl &kernel) {
  const auto *choice = dyn_cast<IfStmt>(&branch);
  std::vector<const Stmt *> loops;
  if (!choice)
    return loops;
  const Stmt *own = arm == 0 ? choice->getThen() : choice->getElse();
  const auto collect = [&](const Stmt *code) {
    const auto *block = dyn_cast_or_null<CompoundStmt>(code);
    for (const Stmt *stmt :
         block ? llvm::ArrayRef<const Stmt *>(block->body_begin(), block->body_end()) : llvm::ArrayRef(code)) {
      const Stmt *bare = isa_and_nonnull<AttributedStmt>(stmt) ? cast<AttributedStmt>(stmt)->getSubStmt() : stmt;
      if (bare && repeats(*bare))
        loops.push_back(bare);
    }
  };
  collect(own);
  forEachStmt(otherJumps ? authorOf(kernel).getBody() : nullptr, [&](const Stmt &stmt) {
    if (const auto *block = dyn_cast<CompoundStmt>(&stmt))
      std::for_each(llvm::find(block->body(), &branch), block->body_end(), collect);
  });
  return loops;
}

} // namespace

void LoopsReached::add(const Observations &run, const Sites &sites) {
  llvm::DenseSet<std::pair<SiteId, unsigned>> untaken;
  const auto addBranch = [&](SiteId site, const Branch &branch) {
    for (unsigned arm = 0; arm < 2 && !branch.isSwitch && branch.from.isSampled(); ++arm)
      if (branch.arms[arm].lanes == 0 && untaken.insert({site, arm}).second)
        for (const Stmt *loop :
             loopsBehind(*sites[site].stmt, arm, branch.arms[1 - arm].endsInJump, *run.entry->function))
          missed[loop] |= branch.from.arguments();
  };
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Branch)
        addBranch(event.site, trace.branches[event.detail]);
      else if (event.kind == Event::Kind::Loop && !trace.loops[event.detail].iterations.empty())
        made.insert(sites[event.site].stmt);
      else if (event.kind == Event::Kind::Loop && trace.loops[event.detail].from.isSampled())
        missed[sites[event.site].stmt] |= trace.loops[event.detail].from.arguments();
  missed.remove_if([&](const auto &loop) { return made.contains(loop.first); });
}

} // namespace warplint

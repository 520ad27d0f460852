#include "checks/analysis/Coverage.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/facts/Effects.h"
#include "checks/launch/Offload.h"
#include "checks/launch/UnitIndex.h"

#include <llvm/Support/Path.h>

using namespace clang;

namespace warplint {
namespace {

std::string at(SourceLocation location, const Twine &what, const ASTContext &ast) {
  const Place place = placeOf(location, ast);
  return llvm::formatv("{0}:{1}: {2}", llvm::sys::path::filename(place.file), place.line, what.str());
}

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

void Reached::Pieces::note(SourceLocation piece, bool isDone, llvm::function_ref<std::string()> describe) {
  if (isDone)
    done.insert(piece);
  else if (!done.contains(piece) && !missed.contains(piece))
    missed[piece] = describe();
}

std::optional<std::string> Reached::Pieces::firstMissed() const {
  std::vector<std::string> messages;
  for (const auto &[piece, message] : missed)
    if (!done.contains(piece))
      messages.push_back(message);
  // Locations are numbered otherwise in precompiled headers.
  return messages.empty() ? std::nullopt : std::optional(*llvm::min_element(messages));
}

void Reached::add(const FunctionDecl &kernel, const Exploration &exploration) {
  const ASTContext &ast = kernel.getASTContext();
  const Sites &sites = exploration.sites();
  const auto noteLoop = [&](const Stmt &loop, bool hasRun) {
    loops.note(loop.getBeginLoc(), hasRun,
               [&] { return at(loop.getBeginLoc(), "this loop does not run at the sizes that were assumed", ast); });
  };
  llvm::DenseSet<std::pair<SiteId, unsigned>> untaken;
  for (const llvm::ArrayRef<Observations> group : exploration.allRuns())
    for (const Observations &run : group) {
      for (const auto &[site, access] : run.accesses)
        if (const SourceLocation place = sites[site].range.getBegin();
            access.space != Space::Constant && isUserCode(place, ast))
          addresses.note(place, !access.from.isOpaque() || access.understood > 0,
                         [&] { return at(place, "this address is not understood", ast); });
      for (const Trace &trace : run.traces) {
        hasAccess |= !trace.accesses.empty() || !trace.instructions.empty();
        for (const Event &event : trace.events)
          if (event.kind == Event::Kind::Loop) {
            if (const Loop &loop = trace.loops[event.detail]; !loop.iterations.empty() || loop.from.isSampled())
              noteLoop(*sites[event.site].stmt, !loop.iterations.empty());
          } else if (event.kind == Event::Kind::Branch) {
            const Branch &branch = trace.branches[event.detail];
            for (unsigned arm = 0; arm < 2 && !branch.isSwitch && branch.from.isSampled(); ++arm)
              if (branch.arms[arm].lanes == 0 && untaken.insert({event.site, arm}).second)
                for (const Stmt *loop :
                     loopsBehind(*sites[event.site].stmt, arm, branch.arms[1 - arm].endsInJump, kernel))
                  noteLoop(*loop, false);
          }
      }
    }
  if (Forms forms(ast); !hasAccess && !spellsAccess)
    spellsAccess = !Effects::of(*authorOf(kernel).getBody(), forms).accesses.empty();
}

std::string Reached::gap() const {
  if (spellsAccess && !hasAccess)
    return "no thread that was run comes to its memory accesses";
  return loops.firstMissed().value_or(addresses.firstMissed().value_or(""));
}

} // namespace warplint

#include "checks/analysis/Coverage.h"

#include "checks/ast/Source.h"
#include "checks/facts/Effects.h"
#include "checks/program/Offload.h"
#include "checks/warp/explore/Unreached.h"

#include <llvm/Support/Path.h>

using namespace clang;

namespace warplint {
namespace {

std::string at(SourceLocation location, const Twine &what, const ASTContext &ast) {
  const Place place = placeOf(location, ast);
  return llvm::formatv("{0}:{1}: {2}", llvm::sys::path::filename(place.file), place.line, what.str());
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
  LoopsReached own;
  for (const llvm::ArrayRef<Observations> group : exploration.allRuns())
    for (const Observations &run : group) {
      for (const auto &[site, access] : run.accesses)
        if (const SourceLocation place = sites[site].range.getBegin();
            access.space != Space::Constant && isUserCode(place, ast))
          addresses.note(place, !access.from.isOpaque() || access.understood > 0,
                         [&] { return at(place, "this address is not understood", ast); });
      for (const Trace &trace : run.traces)
        hasAccess |= !trace.accesses.empty() || !trace.instructions.empty();
      own.add(run, sites);
    }
  for (const Stmt *loop : own.made)
    noteLoop(*loop, true);
  for (const Stmt *loop : llvm::make_first_range(own.missed))
    noteLoop(*loop, false);
  if (Forms forms(ast); !hasAccess && !spellsAccess)
    spellsAccess = !Effects::of(*authorOf(kernel).getBody(), forms).accesses.empty();
}

std::string Reached::gap() const {
  if (spellsAccess && !hasAccess)
    return "no thread that was run comes to its memory accesses";
  return loops.firstMissed().value_or(addresses.firstMissed().value_or(""));
}

} // namespace warplint

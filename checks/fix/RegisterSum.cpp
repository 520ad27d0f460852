// A sum that a loop keeps in memory goes to a local variable, and is stored once. It keeps its order.
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/SharedLoop.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;

std::optional<Proposal> sumInRegisters(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings) {
  const Site &site = view.site(finding.sites.front());
  if (finding.severity != Severity::Warning || site.context != 0 ||
      dependenceOnDisabledCode(view.kernel, surroundings) == Dependence::Code)
    return std::nullopt;
  const auto loop = forStmt(hasParent(compoundStmt())).bind("loop");
  const auto found = match(stmt(anyOf(loop, hasAncestor(forStmt(loop)))), *site.stmt, view.ast());
  const std::optional<SharedLoop> shared =
      found.empty() ? std::nullopt : SharedLoop::read(*found[0].getNodeAs<ForStmt>("loop"), view.kernel);
  if (!shared || shared->storedSums.empty())
    return std::nullopt;
  // One thread's total of floats is often a program's result, which should not change in its last digits.
  const Scenario &scenario = view.exploration.witnessOf(finding.sites.front()).scenario;
  const bool isTotal = !scenario.blockSampled && !scenario.gridSampled && scenario.blocks() * scenario.threads() == 1 &&
                       shared->storedSums.front().place().getType()->isRealFloatingType();
  if ((finding.check != CheckId::RedundantAccess && !isTotal) || buffersOf(view, surroundings) == Buffers::Same)
    return std::nullopt;
  Editor editor(view.ast());
  std::map<std::string, std::string> names;
  std::vector<std::string> loads, stores;
  const Stmt *body = shared->loop->getBody();
  for (const SharedLoop::StoredSum &sum : shared->storedSums) {
    // A place that a condition guards may not exist where that fails.
    const bool isInEveryPass =
        isa<CompoundStmt>(body) ? llvm::is_contained(body->children(), sum.update) : body == sum.update;
    if (!isInEveryPass || sum.place().getType().isVolatileQualified())
      return std::nullopt;
    const std::string place = editor.textOf(sum.place().getSourceRange());
    const auto [name, isNew] = names.try_emplace(
        place, unusedName(view.kernel, names.empty() ? "sum" : "sum" + std::to_string(names.size() + 1)));
    sum.redirect(name->second, editor);
    if (!isNew)
      continue;
    loads.push_back(
        llvm::formatv("{0} {1} = {2};", spellType(sum.place().getType(), place, view.kernel), name->second, place));
    stores.push_back(llvm::formatv("{0} = {1};", place, name->second));
  }
  editor.insertBefore(*shared->loop, loads);
  editor.insertAfter(*shared->loop, stores);
  return propose(
      {.fix = {"keep the sum in a local variable, which assumes that nothing else uses its element meanwhile, "
               "and that it exists even if the loop makes no trip"}},
      editor);
}

} // namespace warplint

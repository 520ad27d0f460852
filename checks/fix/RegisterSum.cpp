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
  Forms forms(view.ast());
  const std::optional<CountedLoop> shared =
      found.empty() ? std::nullopt : CountedLoop::read(*found[0].getNodeAs<ForStmt>("loop"), forms);
  const std::vector<Overlap> overlaps = overlapsOf(view.kernel, surroundings);
  const std::vector<StoredSum> sums = shared ? StoredSum::allIn(*shared, overlaps, forms) : std::vector<StoredSum>();
  bool leaves = false;
  forEachStmt(shared ? shared->loop : nullptr,
              [&](const Stmt &part) { leaves |= isa<BreakStmt, ReturnStmt, GotoStmt, LabelStmt>(part); });
  if (sums.empty() || leaves || !areAccumulatorsPrivate(*shared, StoredSum::elementsOf(sums), overlaps, forms))
    return std::nullopt;
  // One thread's total of floats is often a program's result, which should not change in its last digits.
  const Scenario &scenario = view.exploration.witnessOf(finding.sites.front()).scenario;
  const bool isTotal = !scenario.blockSampled && !scenario.gridSampled && scenario.blocks() * scenario.threads() == 1 &&
                       sums.front().place().getType()->isRealFloatingType();
  if (finding.check != CheckId::RedundantAccess && !isTotal)
    return std::nullopt;
  Editor editor(view.ast());
  std::map<std::string, std::string> names;
  std::vector<std::string> loads, stores;
  for (const StoredSum &sum : sums) {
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

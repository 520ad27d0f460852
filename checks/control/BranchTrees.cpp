#include "checks/control/BranchTrees.h"

#include "checks/ast/Bounds.h"

using namespace clang;

namespace warplint {

std::vector<std::vector<BranchEvidence>> treesOf(const KernelView &view, llvm::ArrayRef<BranchEvidence> branches) {
  llvm::MapVector<const Stmt *, std::vector<BranchEvidence>> trees;
  llvm::DenseMap<const Stmt *, const Stmt *> heads;
  /// By the call: the first test in it that returns, and does no work on the way.
  llvm::DenseMap<ContextId, const Stmt *> returning;
  for (const BranchEvidence &branch : branches) {
    const Site &site = view.site(branch.site);
    const BranchObservation &seen = branch.seen();
    // Arms that only choose a value are one look-up, however they nest.
    const bool onlyChooses = seen.splitByData && seen.dataWork == 0;
    const Stmt *head =
        heads.lookup_or(site.stmt, onlyChooses ? returning.lookup_or(site.context, site.stmt) : site.stmt);
    if (onlyChooses) {
      forEachStmt(site.stmt, [&](const Stmt &inner) {
        if (isa<IfStmt, SwitchStmt, ConditionalOperator>(inner))
          heads.try_emplace(&inner, head);
      });
      if (seen.leavesFunction && site.context != 0)
        returning.try_emplace(site.context, head);
    }
    if (const auto *test = dyn_cast<IfStmt>(site.stmt))
      heads[test->getElse()] = head;
    trees[head].push_back(branch);
  }
  std::vector<std::vector<BranchEvidence>> all;
  for (std::vector<BranchEvidence> &tree : llvm::make_second_range(trees))
    all.push_back(std::move(tree));
  return all;
}

} // namespace warplint

// What a block leaves to its first thread goes to its first warp, whose lanes share the loop in it.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/LaneSharing.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// Whether no lane reads what another has stored, which would need a barrier between them. Only the first lane stores
/// outside the loop.
bool needsNoBarrier(const CompoundStmt &block, const SharedLoop &loop, Forms &forms) {
  const ASTContext &ast = forms.ast;
  const auto isSum = [&](const Stmt *stmt) {
    const auto *assignment = dyn_cast<BinaryOperator>(stmt);
    return assignment && llvm::any_of(loop.storedSums, [&](const StoredSum &sum) {
             return compactText(sum.place().getSourceRange(), ast) ==
                    compactText(assignment->getLHS()->getSourceRange(), ast);
           });
  };
  const auto stores = [&](const Stmt *stmt) { return Effects::of(*stmt, forms).isSeen(); };
  const llvm::ArrayRef<Stmt *> all(block.body_begin(), block.body_end()),
      before = all.take_until([&](const Stmt *stmt) { return stmt == loop.loop; }),
      after = all.drop_front(before.size() + 1);
  const auto *body = dyn_cast<CompoundStmt>(loop.loop->getBody());
  const auto isHarmless = [&](const Stmt *stmt) { return !stores(stmt) || isSum(stmt); };
  const bool onlySums = body ? llvm::all_of(body->body(), isHarmless) : isHarmless(loop.loop->getBody());
  return llvm::all_of(before, isHarmless) && (onlySums || after.empty()) &&
         llvm::all_of(loop.storedSums.empty() ? after.drop_until(stores) : after,
                      [&](const Stmt *stmt) { return isa<Expr>(stmt) && stores(stmt); });
}

} // namespace

std::optional<Proposal> giveLoopToFirstWarp(const KernelView &view, const Finding &finding,
                                            const Surroundings &surroundings) {
  constexpr int64_t kWarp = LaneSharing::kWarp;
  const Site &site = view.site(finding.sites.front());
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  if (finding.cause != Cause::IdleThreads || finding.severity != Severity::Warning ||
      !takesShuffles(view, surroundings) || run.entry->language != &cudaLanguage() || site.context != 0 ||
      dependsOnDisabledCode(view.kernel, surroundings))
    return std::nullopt;
  const auto isFirst = binaryOperator(
      hasOperatorName("=="), hasOperands(ignoringParenImpCasts(integerLiteral(equals(0))), expr().bind("thread")));
  const auto found =
      match(forStmt(hasParent(compoundStmt(hasParent(ifStmt(hasCondition(isFirst.bind("test")), unless(hasElse(stmt())),
                                                            hasParent(compoundStmt(hasParent(functionDecl()))))))
                                  .bind("block"))),
            *site.stmt, view.ast());
  const std::optional<SharedLoop> loop =
      found.empty() ? std::nullopt : SharedLoop::read(*cast<ForStmt>(site.stmt), view.kernel, surroundings);
  if (!loop)
    return std::nullopt;
  const auto &block = *found[0].getNodeAs<CompoundStmt>("block");
  const auto &thread = *found[0].getNodeAs<Expr>("thread");
  Forms forms(view.ast());
  // Lanes that have left would be missed at the shuffles.
  const auto leaves = match(findAll(returnStmt().bind("exit")), *view.kernel.getBody(), view.ast());
  // What the other lanes now change of their own must not be used again.
  const auto isUsedLater = [&](const VarDecl *variable) {
    return usesIn(&block, *variable) != usesIn(view.kernel.getBody(), *variable);
  };
  if (forms.numberOf(thread) != Polynomial::symbol(Forms::symbolOf(Forms::ThreadIndex)) || !leaves.empty() ||
      !isUniform(block, &block, forms) || llvm::any_of(Effects::of(block, forms).changed, isUsedLater) ||
      !needsNoBarrier(block, *loop, forms))
    return std::nullopt;
  std::optional<std::vector<std::string>> assumption = assumeWholeWarps(view, surroundings);
  if (!assumption)
    return std::nullopt;
  llvm::append_range(*assumption, assumptionsOf(*loop));
  Editor editor(view.ast());
  const std::string lane = editor.textOf(thread.getSourceRange());
  editor.replace(found[0].getNodeAs<Expr>("test")->getSourceRange(), llvm::formatv("{0} < {1}", lane, kWarp));
  if (!LaneSharing(view.kernel, {*loop}, kWarp, lane, editor).rewriteStatement(block))
    return std::nullopt;
  return propose(
      {.fix = {"let the block's first warp share the loop, which changes the order of sums" + andAssumes(*assumption)},
       .sharesLoops = true,
       .idleSharers = kWarp},
      editor);
}

} // namespace warplint

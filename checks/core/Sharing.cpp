#include "checks/core/Sharing.h"

namespace warplint {
using namespace clang::ast_matchers;

bool canBeShared(const KernelView &view, const Observations &run, SiteId site, const LoopObservation &loop) {
  const auto counts =
      forStmt(hasLoopInit(anyOf(declStmt(hasSingleDecl(varDecl(hasInitializer(expr())))),
                                binaryOperator(hasOperatorName("=")))),
              hasCondition(binaryOperator(hasAnyOperatorName("<", "<="))),
              hasIncrement(anyOf(unaryOperator(hasOperatorName("++")), binaryOperator(hasOperatorName("+=")))));
  const auto isInShared = [](const auto &access) { return access.second.space == Space::Shared; };
  return loop.dependence <= LoopDependence::Reduction && loop.isCountable && run.syncs.empty() &&
         llvm::none_of(run.accesses, isInShared) && view.matches(site, counts);
}

std::optional<Cure> cureBySharing(const KernelView &view, const Observations &run, SiteId site,
                                  const LoopObservation &loop) {
  Cure cure{.sharedLoops = {site}, .sharers = static_cast<double>(view.target.warpSize)};
  for (const auto &[own, access] : run.accesses) {
    if (!loop.sites.contains(own) || access.space != Space::Global)
      continue;
    if (access.runLength > 2)
      cure.ideal.insert(own);
    else if (access.from.followsThread() && !access.from.isLaneData() && access.ratio() < view.thresholds.ratio &&
             access.ideal > access.understood)
      return std::nullopt;
  }
  return cure;
}

} // namespace warplint

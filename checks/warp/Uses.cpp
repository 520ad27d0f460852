// Notes what a kernel asks of the GPU beyond memory and control flow: products, FP64, local arrays, aligned addresses.
#include "checks/warp/Interpreter.h"

namespace warplint {
using namespace clang;
namespace {

using P = Provenance;
using Pairs = std::vector<std::pair<int64_t, int64_t>>;

constexpr size_t kMostPairs = 512;

struct Sharing {
  /// Whether some second operand has several first ones, and whether those differ in their other partners.
  bool isShared = false, isUneven = false;
};

Sharing sharingOf(Pairs pairs) {
  llvm::sort(pairs);
  pairs.erase(llvm::unique(pairs), pairs.end());
  llvm::DenseMap<int64_t, int64_t> firstPartners;
  Sharing sharing;
  int64_t firstPartner = 0;
  for (const auto [index, pair] : llvm::enumerate(pairs)) {
    firstPartner = index == 0 || pairs[index - 1].first != pair.first ? pair.second : firstPartner;
    const auto [entry, isNew] = firstPartners.try_emplace(pair.second & (INT64_MAX >> 1), firstPartner);
    sharing.isShared |= !isNew;
    sharing.isUneven |= entry->second != firstPartner;
  }
  return sharing;
}

bool mentions(const Stmt *stmt, const ValueDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(stmt);
  return name ? name->getDecl() == variable
              : stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return mentions(child, variable); });
}

/// The variable of `i < bound`. A loop with any other condition may have a constant limit too.
const ValueDecl *counterOf(const Stmt &loop) {
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const auto *test =
      counting && counting->getCond() ? dyn_cast<BinaryOperator>(counting->getCond()->IgnoreParenImpCasts()) : nullptr;
  const auto *name =
      test && test->isComparisonOp() ? dyn_cast<DeclRefExpr>(test->getLHS()->IgnoreParenImpCasts()) : nullptr;
  return name ? name->getDecl() : nullptr;
}

} // namespace

void Interpreter::recordProduct(const Expr &site, const Value &a, const Value &b, bool isInteger) {
  if (!a.from.load || !b.from.load || a.from.load == b.from.load || active == 0)
    return;
  const auto isLoop = [&](const Guard &guard) { return model.sites[guard.site].kind == Site::Kind::Loop; };
  const auto loop = llvm::find_if(llvm::reverse(guards), isLoop);
  const Request &left = requests[a.from.load->request], &right = requests[b.from.load->request];
  const Provenance &x = left.address.from, &y = right.address.from;
  if (loop == guards.rend() || x.isLaneData() || y.isLaneData() || x.has(P::Opaque) || y.has(P::Opaque) ||
      left.width != right.width || (isInteger && left.width > 1))
    return;
  const SiteId id = siteOf(Site::Kind::Product, site, site);
  ProductObservation &seen = observations.products[id];
  seen.loop = loop->site;
  seen.multiplications += weight * std::popcount(active);
  seen.operandBytes = left.width;
  seen.isInteger = isInteger;
  seen.isTiled =
      model.sites.region(x.region).space == Space::Shared && model.sites.region(y.region).space == Space::Shared;
  // A flat index that is split into a row and a column has the same axes in both.
  const auto hasOwnAxis = [](const Value &own, const Value &other) {
    return own.from.has((P::Thread | P::Block) & ~other.from.flags) ||
           (own.from.has(P::Block) && other.from.has(P::Block) && (own.lanes ? own : other).from.has(P::Wrapped) &&
            !own.lanes != !other.lanes);
  };
  seen.isOuter |= hasOwnAxis(left.address, right.address) && hasOwnAxis(right.address, left.address);
  Pairs &pairs = pairings[id];
  if (!pairs.empty()) {
    seen.advances[0] |= left.address.at(std::countr_zero(active)) != pairs.front().first;
    seen.advances[1] |= right.address.at(std::countr_zero(active)) != pairs.front().second;
  }
  if (pairs.size() < kMostPairs)
    for (LaneMask rest = active; rest != 0; rest &= rest - 1)
      pairs.emplace_back(left.address.at(std::countr_zero(rest)), right.address.at(std::countr_zero(rest)));
}

void Interpreter::recordPairings() {
  for (auto &[site, pairs] : pairings) {
    const Sharing ofSecond = sharingOf(pairs);
    for (auto &[first, second] : pairs)
      std::swap(first, second);
    const Sharing ofFirst = sharingOf(pairs);
    observations.products[site].isOuter |= ofFirst.isShared && ofSecond.isShared;
    observations.products[site].slides |= ofFirst.isUneven && ofSecond.isUneven;
  }
}

void Interpreter::recordNarrowing(const Expr &conversion, QualType from) {
  if (from->isDoubleType() && !conversion.getType()->isDoubleType() && !frame->userCall)
    // A conversion has its operand's place, so it is named by itself.
    observations.narrowings[model.sites.idOf(
        {Site::Kind::Narrowing, &conversion, conversion.getSourceRange(), frame->context})] += weight;
}

void Interpreter::recordLocalIndex(const ArraySubscriptExpr &element, const Value &start, const Value &index) {
  const VarDecl *variable = locals.variableAt(start);
  if (!variable || frame->userCall || index.from.has(P::Opaque | P::Guessed))
    return;
  const auto countsToRunTimeBound = [&](const Guard &guard) {
    const ValueDecl *counter =
        guard.from.has(P::Argument | P::Loaded) ? counterOf(*model.sites[guard.site].stmt) : nullptr;
    return counter && mentions(element.getIdx(), counter);
  };
  if ((index.isConstant() && (index.from.step.size == 0 || llvm::none_of(guards, countsToRunTimeBound))) ||
      variable->getType().isConstant(ast))
    return;
  LocalIndexObservation &seen = observations.localIndices[siteOf(Site::Kind::LocalIndex, element, element)];
  seen = {variable, seen.executions + weight, seen.differsByLane || index.mayVary()};
}

FragmentObservation &Interpreter::recordAlignment(const Expr &site, StringRef instruction, const Value &address,
                                                  int64_t alignment) {
  FragmentObservation &seen = observations.fragments[siteOf(Site::Kind::Fragment, site, site)];
  if (seen.badOffset)
    return seen;
  seen.instruction = instruction;
  seen.alignment = alignment;
  seen.isOffsetAssumed = address.from.has(P::Sampled);
  if (!uncertain && !address.from.has(P::Loaded | P::Guessed | P::Opaque) && address.from.region >= kFirstRegion &&
      alignment > 0)
    for (LaneMask rest = active; rest != 0 && !seen.badOffset; rest &= rest - 1)
      if (const int64_t offset = address.at(std::countr_zero(rest)) & (alignment - 1))
        seen.badOffset = offset;
  return seen;
}

} // namespace warplint

#include "checks/measure/Products.h"

#include <llvm/ADT/DenseMap.h>

namespace warplint {
namespace {

/// The addresses of the two operands.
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

Sharing mutualSharingOf(Pairs pairs) {
  const Sharing ofSecond = sharingOf(pairs);
  for (auto &[first, second] : pairs)
    std::swap(first, second);
  const Sharing ofFirst = sharingOf(std::move(pairs));
  return {ofFirst.isShared && ofSecond.isShared, ofFirst.isUneven && ofSecond.isUneven};
}

/// A flat index that is split into a row and a column has the same axes in both.
bool hasOwnAxis(const Value &own, const Value &other) {
  return (own.from.threadAxes() & ~other.from.threadAxes()) != 0 ||
         (own.from.blockAxes() & ~other.from.blockAxes()) != 0 ||
         (own.from.followsBlock() && other.from.followsBlock() && (own.lanes ? own : other).from.isWrapped() &&
          !own.lanes != !other.lanes);
}

void readProduct(const Trace &trace, const Event &event, std::map<SiteId, ProductObservation> &sites,
                 std::map<SiteId, Pairs> &pairings) {
  const Product &product = trace.products[event.detail];
  const Access &left = trace.accessOf(trace[product.loads[0]]), &right = trace.accessOf(trace[product.loads[1]]);
  const Value x = trace.valueOf(left.address), y = trace.valueOf(right.address);
  const bool isInteger = event.operands < Operands::Float || product.packed == 4;
  const unsigned bytes = product.packed > 1 ? sizeof(uint32_t) / product.packed : left.width;
  if (x.from.isLaneData() || y.from.isLaneData() || x.from.isOpaque() || y.from.isOpaque() ||
      left.width != right.width || (isInteger && bytes > 1))
    return;
  ProductObservation &seen = sites[event.site];
  seen.loop = product.loop;
  seen.operands = {trace[product.loads[0]].site, trace[product.loads[1]].site};
  seen.multiplications += event.weight * std::popcount(event.lanes) * product.packed;
  seen.operandBytes = bytes;
  seen.isInteger = isInteger;
  seen.isTiled = left.space == Space::Shared && right.space == Space::Shared;
  seen.isStaged = left.space == Space::Shared || right.space == Space::Shared;
  seen.isAcrossLanes |= x.lanes && y.lanes;
  seen.isOuter |= hasOwnAxis(x, y) && hasOwnAxis(y, x);
  Pairs &pairs = pairings[event.site];
  if (!pairs.empty()) {
    seen.advances[0] |= x.at(std::countr_zero(event.lanes)) != pairs.front().first;
    seen.advances[1] |= y.at(std::countr_zero(event.lanes)) != pairs.front().second;
  }
  if (pairs.size() < kMostPairs)
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1)
      pairs.emplace_back(x.at(std::countr_zero(rest)), y.at(std::countr_zero(rest)));
}

struct Partial {
  /// The product that it is or, for a sum, the last that it took.
  SiteId product = kNoSite;
  unsigned terms = 0;
  bool isBent = false, isSum = false;
};

/// The loops inside the innermost one that carries a sum only go over a thread's tile of results.
void placeAtCarryingLoops(const Trace &trace, llvm::ArrayRef<Partial> values,
                          std::map<SiteId, ProductObservation> &sites) {
  llvm::SmallVector<EventId> loops;
  std::map<SiteId, size_t> depths;
  for (const auto [id, value] : llvm::enumerate(values)) {
    while (!loops.empty() && trace.loops[trace[loops.back()].detail].end <= id)
      loops.pop_back();
    if (trace[id].kind == Event::Kind::Loop)
      loops.push_back(id);
    const EventId earlier = *llvm::min_element(trace[id].inputs);
    if (values[earlier].product != value.product || value.terms <= values[earlier].terms ||
        !sites.contains(value.product))
      continue;
    if (const size_t depth = llvm::lower_bound(loops, earlier) - loops.begin(); depth > depths[value.product]) {
      depths[value.product] = depth;
      sites[value.product].loop = trace[loops[depth - 1]].site;
    }
  }
}

/// Follows each sum from the product that starts it.
void readSums(const Trace &trace, std::map<SiteId, ProductObservation> &sites) {
  std::vector<Partial> values(trace.events.size());
  for (const Event &event : trace.events) {
    if (event.kind != Event::Kind::Arithmetic)
      continue;
    Partial &value = values[trace.idOf(event)];
    const auto [lesser, greater] =
        std::minmax(values[event.inputs[0]], values[event.inputs[1]], [](const Partial &a, const Partial &b) {
          return std::pair(a.terms, a.isSum) < std::pair(b.terms, b.isSum);
        });
    const bool isProduct = event.detail != Event::kNoDetail;
    // A sum that the same loop goes on to multiply is a state, which each step needs of the one before.
    if (const auto own = isProduct && greater.isSum ? sites.find(event.site) : sites.end(),
        source = sites.find(greater.product);
        own != sites.end() && source != sites.end() && own->second.loop == source->second.loop &&
        event.operation != Operation::FusedProduct)
      own->second.isRecurrent = source->second.isRecurrent = true;
    if (isProduct && event.operation != Operation::FusedProduct) {
      value = {event.site, 1};
    } else if (isProduct ||
               (lesser.terms > 0 && (event.operation == Operation::Add || event.operation == Operation::Simple))) {
      value = {isProduct ? event.site : lesser.product, greater.terms + 1};
      if (const auto seen = sites.find(value.product); seen != sites.end()) {
        seen->second.longestSum = std::max(seen->second.longestSum, value.terms);
        seen->second.isRecurrent |= (greater.isBent && greater.product == value.product) ||
                                    (lesser.isBent && greater.product == lesser.product);
      }
    } else {
      value = greater;
      value.isBent |= event.operation == Operation::Select || event.operation >= Operation::Approximate;
    }
    value.isSum = value.terms > 0 && event.operation == Operation::Add;
  }
  placeAtCarryingLoops(trace, values, sites);
}

} // namespace

std::map<SiteId, ProductObservation> measureProducts(llvm::ArrayRef<Trace> traces) {
  std::map<SiteId, ProductObservation> sites;
  std::map<SiteId, Pairs> ofBlock;
  for (const Trace &trace : traces) {
    if (trace.products.empty())
      continue;
    std::map<SiteId, Pairs> pairings;
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Arithmetic && event.detail != Event::kNoDetail)
        readProduct(trace, event, sites, pairings);
    readSums(trace, sites);
    for (auto &[site, pairs] : pairings) {
      if (&trace == &traces.front() || &trace == &traces.back())
        llvm::append_range(ofBlock[site], pairs);
      const Sharing both = mutualSharingOf(std::move(pairs));
      sites[site].isOuter |= both.isShared;
      sites[site].slides |= both.isUneven;
    }
  }
  // A warp may have one row of the result, and share the other operand only with other warps.
  for (auto &[site, pairs] : ofBlock)
    sites[site].isOuter = sites[site].isOuter || mutualSharingOf(std::move(pairs)).isShared;
  return sites;
}

} // namespace warplint

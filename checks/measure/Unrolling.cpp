#include "checks/measure/Unrolling.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

constexpr size_t kMostAddresses = 1 << 13;

/// One site's loads in one execution of a nest.
struct Pattern {
  /// Where the address is for the first lane, at these iterations of the loops around it.
  void add(int64_t address, llvm::ArrayRef<int64_t> iterations) {
    strides.resize(iterations.size());
    int64_t rest = fold(Op::Sub, address, start, kLong);
    std::optional<size_t> unknown;
    for (const auto [depth, iteration] : llvm::enumerate(iterations))
      if (iteration == 1 && !strides[depth] && !unknown)
        unknown = depth;
      else
        rest = fold(Op::Sub, rest, fold(Op::Mul, iteration, strides[depth].value_or(0), kLong), kLong);
    if (unknown)
      strides[*unknown] = rest;
    else
      isLinear &= rest == 0;
  }

  /// 0 where there are too many.
  size_t distinctAddresses() const {
    llvm::DenseSet<int64_t> offsets{0};
    for (const auto [stride, count] : llvm::zip(strides, trips)) {
      if ((!stride && count > 1) || offsets.size() * std::min<uint64_t>(count, kMostAddresses + 1) > kMostAddresses)
        return 0;
      for (const int64_t offset : llvm::to_vector(offsets))
        for (int64_t trip = 1; trip < count; ++trip)
          offsets.insert(fold(Op::Add, offset, fold(Op::Mul, trip, *stride, kLong), kLong) & (INT64_MAX >> 1));
    }
    return offsets.size();
  }

  int64_t start;
  llvm::SmallVector<int64_t> trips;
  llvm::SmallVector<std::optional<int64_t>> strides;
  double issued = 0;
  bool isLinear = true;
};

/// Nothing is merged across a barrier, a store that may overlap, or a loop or a branch that stays.
void readNest(const Trace &trace, EventId first, EventId end, std::map<SiteId, double> &shares) {
  const llvm::ArrayRef<Event> events = llvm::ArrayRef(trace.events).slice(first, end - first);
  std::map<SiteId, Pattern> patterns;
  llvm::SmallVector<const Access *> stores;
  llvm::SmallVector<const Loop *> loops;
  llvm::SmallVector<int64_t> iterations;
  for (const Event &event : events) {
    for (; !loops.empty() && loops.back()->end <= trace.idOf(event); loops.pop_back())
      iterations.pop_back();
    if (event.kind == Event::Kind::Loop) {
      loops.push_back(&trace.loops[event.detail]);
      iterations.push_back(-1);
    } else if (event.kind == Event::Kind::Iteration) {
      ++iterations.back();
    } else if (event.kind == Event::Kind::Store || event.kind == Event::Kind::Atomic) {
      stores.push_back(&trace.accessOf(event));
    } else if (event.kind == Event::Kind::Load && !shares.contains(event.site)) {
      const Access &access = trace.accessOf(event);
      const auto trips = llvm::map_range(loops, [](const Loop *loop) { return *llvm::max_element(loop->trips); });
      Pattern &pattern =
          patterns.try_emplace(event.site, Pattern{access.address.number, llvm::to_vector(trips)}).first->second;
      pattern.isLinear &= access.isMergeable && access.address.from.isExact() && llvm::equal(trips, pattern.trips);
      pattern.issued += access.isIssued() ? event.weight : 0;
      if (pattern.isLinear)
        pattern.add(access.address.number, iterations);
    }
  }
  for (const Event &event : events)
    if (const auto found = event.kind == Event::Kind::Load ? patterns.find(event.site) : patterns.end();
        found != patterns.end() && shares.try_emplace(event.site, 1).second) {
      const Pattern &pattern = found->second;
      const bool isKept =
          llvm::none_of(stores, [&](const Access *store) { return store->mayOverlap(trace.accessOf(event)); });
      if (const size_t distinct = pattern.isLinear && isKept ? pattern.distinctAddresses() : 0;
          distinct > 0 && pattern.issued > 0)
        shares[event.site] = std::min(static_cast<double>(distinct) * events.front().weight / pattern.issued, 1.0);
    }
}

} // namespace

std::map<SiteId, double> measureMergedLoads(const Trace &trace) {
  std::map<SiteId, double> shares;
  llvm::SmallDenseSet<SiteId, 8> seen;
  const auto isFlat = [&](const Event &event) {
    return event.kind == Event::Kind::Loop ? trace.loops[event.detail].isUnrolled
                                           : event.kind != Event::Kind::Barrier && event.kind != Event::Kind::Fence &&
                                                 event.kind != Event::Kind::Branch;
  };
  for (EventId id = 0; id < trace.events.size(); ++id) {
    if (trace[id].kind != Event::Kind::Loop || !trace.loops[trace[id].detail].isUnrolled)
      continue;
    const EventId end = trace.loops[trace[id].detail].end;
    if (!llvm::all_of(llvm::ArrayRef(trace.events).slice(id, end - id), isFlat))
      continue;
    if (seen.insert(trace[id].site).second)
      readNest(trace, id, end, shares);
    id = end - 1;
  }
  std::erase_if(shares, [](const auto &share) { return share.second == 1; });
  return shares;
}

} // namespace warplint

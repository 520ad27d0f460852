#include "checks/measure/Paths.h"
#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

/// A table of up to this size has room for a copy in each block's shared memory.
constexpr double kLargestTable = 32 << 10;

struct Contention {
  const AccessObservation *access = nullptr;
  /// Whether data decides that it happens, and whether the thread goes on with what it returns.
  bool isDoubtful = false, isResultUsed = false;
  /// The bytes that the block's updates cover; without bound where the addresses are not understood.
  double bytes = 0;

  /// Whether the block's warps come to the same addresses, however many those are.
  bool isSharedByWarps() const {
    return access->space == Space::Global && access->from.isExact() && access->actual >= 8 * access->flow.distinct &&
           isOfSeveralWarps;
  }
  bool isOfSeveralWarps = false;
  /// Updates of the busiest address in a warp's request, once the compiler has summed what it can.
  double turns() const { return access->flow.turns / access->understood; }
};

std::map<SiteId, Contention> contentionOf(const Observations &run) {
  std::map<SiteId, Contention> sites;
  for (const auto &[site, access] : run.accesses)
    if (access.kind == Event::Kind::Atomic && access.understood > 0)
      sites[site].access = &access;
  if (sites.empty())
    return sites;
  std::map<SiteId, Span> spans;
  for (const Trace &trace : run.traces) {
    coverSites(trace, spans);
    const llvm::BitVector doubtful = doubtfulEventsOf(trace);
    for (const Event &event : trace.events) {
      if (event.kind == Event::Kind::Atomic && sites.contains(event.site))
        sites[event.site].isDoubtful |= doubtful[trace.idOf(event)];
      for (const EventId input : event.inputs)
        if (trace[input].kind == Event::Kind::Atomic && sites.contains(trace[input].site))
          sites[trace[input].site].isResultUsed = true;
    }
  }
  for (auto &[site, seen] : sites) {
    seen.bytes = seen.access->footprint.value_or(spans.contains(site) ? spans[site].bytes() : INFINITY);
    seen.isDoubtful &= !run.isOnOwnData;
    const auto firstAddressIn = [&](const Trace &trace) {
      const auto event =
          llvm::find_if(trace.events, [&](const Event &own) { return own.site == site && own.isAccess(); });
      return event == trace.events.end() ? std::nullopt : std::optional(trace.accessOf(*event).address.number);
    };
    seen.isOfSeveralWarps = llvm::is_contained(llvm::map_range(llvm::drop_begin(run.traces), firstAddressIn),
                                               firstAddressIn(run.traces.front()));
  }
  return sites;
}

/// Whether a block's own updates meet.
bool isContendedInBlock(const Contention &seen) {
  constexpr double kSeveralLanes = 4;
  const AccessObservation &access = *seen.access;
  if (access.from.hasOpenStride() || (access.from.isLaneData() && access.space == Space::Shared))
    return false;
  // Made-up data meets at the bounds that it is clamped to, where real data does not.
  if (!access.footprint && access.from.sharedBy() < kSeveralLanes && seen.bytes > kLargestTable)
    return false;
  return seen.turns() >= kSeveralLanes || seen.isSharedByWarps() ||
         (access.space == Space::Global && seen.bytes <= kLargestTable && access.actual > 2 * access.flow.distinct);
}

/// Where they do not, those of a grid of very many blocks still may.
bool isContended(const Observations &run, const Contention &seen) {
  const AccessObservation &access = *seen.access;
  return isContendedInBlock(seen) ||
         (run.isSized() && access.space == Space::Global && access.from.isExact() && !access.from.followsBlock() &&
          !access.from.followsThread() && !seen.isResultUsed);
}

/// Whether the rate of the updates is known well enough for a warning.
bool isCertain(const KernelView &view, const Evidence<Contention> &atomic, const Diagnosis &finding) {
  const Contention &seen = atomic.seen();
  if (view.launch && view.launch->recorded)
    return !seen.isDoubtful ||
           2 * view.launch->recorded->currentMicroseconds().value_or(finding.microseconds) >= finding.microseconds;
  const bool isSummedByCompiler =
      !seen.access->isFloat && seen.turns() <= 1 && seen.access->actual <= seen.access->understood;
  return !seen.isDoubtful && !isSummedByCompiler &&
         (seen.turns() > 1 || seen.isSharedByWarps() || atomic.run().isSized());
}

} // namespace

std::vector<Diagnosis> checkContendedAtomic(const KernelView &view) {
  // A compare-and-swap or an exchange has no sum to make first.
  const auto accumulates = callExpr(unless(callee(functionDecl(matchesName("CAS|Exch|xchg")))));
  std::vector<Evidence<Contention>> atomics = view.evidence(contentionOf, accumulates);
  std::erase_if(atomics, [](const Evidence<Contention> &atomic) { return !atomic.always(isContended); });
  if (atomics.empty())
    return {};
  std::iter_swap(atomics.begin(), llvm::max_element(atomics, [](const auto &a, const auto &b) {
                   return a.seen().access->flow.turns < b.seen().access->flow.turns;
                 }));
  const Evidence<Contention> &worst = atomics.front();
  const Contention &seen = worst.seen();
  Diagnosis finding = view.findingFor(atomics);
  view.weigh(finding, worst.runs(), {.combined = {finding.sites.begin(), finding.sites.end()}});
  // The blocks' updates go on beside their other work, so they count only where they take far longer.
  constexpr double kLeastSpeedupOfGrid = 2;
  const bool isOfGrid = !isContendedInBlock(seen);
  if (finding.speedup < (isOfGrid ? kLeastSpeedupOfGrid : kLeastNotedSpeedup))
    return {};
  if (!isCertain(view, worst, finding))
    finding.caveat = Caveat::Unsure;
  else if (worst.run().isSized() && finding.microseconds < kShortLaunch)
    finding.caveat = Caveat::Small;
  const bool isTable = seen.access->from.isLaneData() && seen.bytes <= kLargestTable;
  const std::string name = view.nameOf(seen.access->region);
  finding.cause = Cause::SameAddress;
  finding.picture = {};
  if (isOfGrid) {
    finding.message = view.say("each of {0} $blocks updates the same address of {1}, and the updates take turns",
                               worst.run().scenario.blocks(), name);
    finding.help = view.say("launch fewer $blocks, and let each loop over more of the data ahead of its atomic");
    return {finding};
  }
  finding.message =
      isTable ? view.say("every $warp updates the same {0} bytes of {1}, and the updates take turns",
                         formatCount(seen.bytes), name)
      : seen.turns() > 1
          ? view.say("{0} lanes of a $warp update the same address of {1}, and the updates take turns",
                     formatCount(seen.turns()), name)
          : view.say("$warp after $warp updates the same address of {0}, and the updates take turns", name);
  finding.help =
      view.say(seen.isResultUsed ? "count in $shared first, and reserve the whole $block's share with one atomic"
               : isTable ? "update a copy in $shared, and add that to the table once for each $block"
                         : "combine the values in each $thread's loop, the $warp and the $block first, and make one "
                           "atomic of the result");
  return {finding};
}

} // namespace warplint

#include "checks/measure/Overlap.h"

#include "checks/measure/Paths.h"

namespace warplint {
namespace {

/// Whether the block fills whole sectors, at places that the indices alone decide and that do not wrap round.
bool isPlainStream(const AccessObservation &access, const Target &target) {
  return access.kind == Event::Kind::Store && access.understood == access.requests && access.from.isExact() &&
         !access.from.isWrapped() && access.from.arguments() == 0 && access.worst.stride == access.worst.width &&
         access.ideal * target.sectorBytes >= access.requests * access.worst.width * target.warpSize / 2;
}

} // namespace

std::map<SiteId, Overlap> measureOverlaps(const Trace &trace, const Measures &measures,
                                          llvm::function_ref<const GridSample &()> sampleOf, double blocks,
                                          const Target &target) {
  const llvm::BitVector doubtful = doubtfulEventsOf(trace);
  const auto copiesOf = [&](const Event &event) {
    const AccessObservation &access = measures.accesses.at(event.site);
    if (doubtful[trace.idOf(event)] || !isPlainStream(access, target) || !sampleOf().spans.contains(event.site))
      return 0.0;
    return blocks * sampleOf().mean * access.flow.distinct * target.sectorBytes /
           sampleOf().spans.at(event.site).bytes();
  };
  std::map<SiteId, Overlap> loops;
  for (EventId id = 0; id < trace.events.size(); ++id) {
    if (trace[id].kind != Event::Kind::Loop)
      continue;
    const Loop &loop = trace.loops[trace[id].detail];
    std::optional<Overlap> least;
    for (const Event &event : llvm::ArrayRef(trace.events).slice(id, loop.end - id))
      if (event.isAccess() && event.kind != Event::Kind::Load && trace.accessOf(event).space == Space::Global &&
          measures.accesses.contains(event.site))
        if (const double copies = copiesOf(event); !least || copies < least->copies)
          least = {copies, event.site};
    if (least && !loop.isOpen)
      loops.try_emplace(trace[id].site, *least);
    id = std::max(id, loop.end - 1);
  }
  return loops;
}

} // namespace warplint

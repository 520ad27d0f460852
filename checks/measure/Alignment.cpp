#include "checks/measure/Alignment.h"

namespace warplint {

std::map<SiteId, AlignmentObservation> measureAlignment(llvm::ArrayRef<Trace> traces) {
  std::map<SiteId, AlignmentObservation> sites;
  for (const Trace &trace : traces)
    for (const Event &event : trace.events) {
      if (event.kind != Event::Kind::Alignment)
        continue;
      const Instruction &need = trace.instructions[event.detail];
      AlignmentObservation &seen = sites[event.site];
      seen.elementBytes = need.elementBytes;
      if (need.pitch && need.pitchBytes % kFragmentPitchBytes != 0)
        seen.badPitch = need.pitch;
      if (seen.badOffset)
        continue;
      const Value address = trace.valueOf(need.address);
      seen.instruction = need.name;
      seen.alignment = need.alignment;
      seen.isOffsetAssumed = address.from.isSampled();
      if (!need.isUncertain && address.from.isExact() && address.from.region >= kFirstRegion && need.alignment > 0)
        for (LaneMask rest = event.lanes; rest != 0 && !seen.badOffset; rest &= rest - 1)
          if (const int64_t offset = address.at(std::countr_zero(rest)) & (need.alignment - 1))
            seen.badOffset = offset;
    }
  return sites;
}

} // namespace warplint

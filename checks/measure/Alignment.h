// Whether the instructions of the matrix path get the addresses that they need.
//
// Guarantees: an offset or a pitch is called bad only where it is known.
// Assumes: a region starts on any boundary that an instruction asks for.
#pragma once

#include "checks/trace/Trace.h"

#include <map>

namespace warplint {

/// A site at its least aligned.
struct AlignmentObservation {
  std::string instruction;
  int64_t alignment = 0, elementBytes = 0;
  std::optional<int64_t> badPitch, badOffset;
  /// Whether the bad offset was made with an assumed value.
  bool isOffsetAssumed = false;
};

std::map<SiteId, AlignmentObservation> measureAlignment(llvm::ArrayRef<Trace> traces);

} // namespace warplint

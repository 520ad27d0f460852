// Valid contents and sufficient sizes for a kernel's buffers under one launch.
#pragma once

#include "checks/core/Check.h"
#include "validation/runner/Contents.h"

namespace warplint {

struct PlannedBuffer {
  RegionId region;
  int64_t bytes = 0, margin = 0, stride = 1;
  bool isWritten = false;
  std::map<int64_t, Field> fields;
};

struct CaseInputs {
  /// The first is the one that generated pointers point into; one follows for each pointer argument.
  std::vector<PlannedBuffer> buffers;
  /// A block in the middle of the grid, as it runs on these contents.
  Observations run;
  /// The offsets of the links that each access reads.
  std::map<SiteId, std::vector<int64_t>> links;
  int64_t dynamicSharedBytes = 0;

  int64_t totalBytes() const;
  std::optional<size_t> bufferOf(RegionId region) const;
};

/// Past this, offsets in a twin would not fit 32 bits.
constexpr int64_t kMostBufferBytes = int64_t{7} << 29;

/// The contents suit the finding: they show its fault, and as few others as they can.
CaseInputs planInputs(const KernelView &view, const Diagnosis &finding, const Scenario &scenario);

} // namespace warplint

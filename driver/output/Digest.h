// What a large run is cut down to.
#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

/// Kernels that were not analysed in full, for one cause.
struct GapGroup {
  const KernelResult *example;
  size_t kernels = 0;
  /// What the user can give to close it; may be empty.
  std::string cure;
};

/// The commonest first.
std::vector<GapGroup> groupGaps(llvm::ArrayRef<KernelResult> incomplete);
/// Findings that have the same check, cause and cure, where there are more than a few of them; each other one alone.
/// The most costly comes first, among the groups and in each.
std::vector<std::vector<const Finding *>> groupByCause(llvm::ArrayRef<Finding> findings, bool keepsAllApart);

/// The most costly findings, and the count for each check. Nothing for a run with few.
void writeDigest(const Summary &summary, llvm::raw_ostream &out);

} // namespace warplint

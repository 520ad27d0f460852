// `warplint compare`: pairs the units of two files, two folders or two commits, and has workers compare them.
#pragma once

#include "driver/options/Options.h"
#include "driver/summary/ComparisonSummary.h"

namespace warplint {

llvm::Expected<ComparisonSummary> compare(const Options &options);
/// The same paths, as each side's overlays have them.
llvm::Expected<ComparisonSummary> compareOverlays(const Options &before, const Options &after);

} // namespace warplint

#pragma once

#include "checks/finding/UnitResult.h"
#include "driver/recovery/Directives.h"

namespace warplint {

/// The kernels that are in the text but not in the AST: disabled by the preprocessor, or too broken to parse. Adds to
/// `wanted` the macros that may enable those in files that the unit owns.
std::vector<KernelResult> findUnseenKernels(const ParsedUnit &unit, llvm::ArrayRef<KernelResult> seen,
                                            llvm::ArrayRef<std::string> owned, Macros &wanted);

} // namespace warplint

// What a kernel's threads know of their place in the launch, and so which other launches do the same work.
//
// Each test looks at the largest sums and products in the kernel's own text, with variables put in. So
// `int t = threadIdx.x; x[blockIdx.x * blockDim.x + t]` has the one form `blockIdx.x * blockDim.x + threadIdx.x`.
//
// Assumes: no helper reads an index, which the caller rules out.
#pragma once

#include "checks/facts/CountedLoop.h"

namespace warplint {

/// `blockIdx.x * blockDim.x + threadIdx.x`.
Polynomial flatIndex();

/// Whether all that a thread knows along x is its flat index and, if `mayKnowCount`, the number of threads in the grid.
/// Blocks of any width then do the same.
bool knowsOnlyFlatIndex(const clang::FunctionDecl &kernel, bool mayKnowCount, Forms &forms);

/// The loops whose iterations are dealt out along an axis of the grid or of the block, as in
/// `for (i = threadIdx.x; i < n; i += blockDim.x)`. Unset if that index or that size has any other use, since then it
/// matters how many there are. `index` is `ThreadIndex` or `BlockIndex`.
std::optional<std::vector<CountedLoop>> loopsDealtBy(const clang::FunctionDecl &kernel, Forms::Builtin builtin,
                                                     unsigned axis, Forms &forms);

} // namespace warplint

// Clang cannot read OpenMP and CUDA's device side at once, so `#pragma omp` is turned into C++ as it is met. The
// calls that it becomes are declared in `warplint/openmp.h`.
#pragma once

#include <clang/Sema/Sema.h>

namespace warplint {

/// `readsOrphans` is whether a barrier or an atomic outside every region may be in a function that one calls.
void readOpenMp(clang::Sema &sema, bool readsOrphans);

} // namespace warplint

// What a kernel's threads know of their place in the launch, and so which other launches do the same work.
//
// Each test looks at the largest sums and products in the kernel's own text, with variables put in. So
// `int t = threadIdx.x; x[blockIdx.x * blockDim.x + t]` has the one form `blockIdx.x * blockDim.x + threadIdx.x`.
//
// Assumes: no helper reads an index, which the caller rules out.
#pragma once

#include "checks/facts/CountedLoop.h"

namespace warplint {

/// `blockIdx.x * blockDim.x + threadIdx.x`, or its like along another axis.
Polynomial flatIndex(unsigned axis = 0);
/// The same along x, for a grid whose rows of blocks are numbered through.
Polynomial linearIndex();

/// Whether all that a thread knows along the axis is its flat index and, if `mayKnowCount`, the number of threads in
/// the grid. Blocks of any width then do the same.
bool knowsOnlyFlatIndex(const clang::FunctionDecl &kernel, unsigned axis, bool mayKnowCount, Forms &forms);
/// Whether all that it knows of its place is its `linearIndex`, so that a grid of any shape does the same.
bool knowsOnlyLinearIndex(const clang::FunctionDecl &kernel, Forms &forms);

/// The places in `code` that read one of `threadIdx.x` and its like.
std::vector<const clang::Expr *> readsOf(Forms::Builtin builtin, unsigned axis, const clang::Stmt &code);
/// Whether the kernel reads those along x only in `part`.
bool readsPlaceOnlyIn(const clang::FunctionDecl &kernel, const clang::Stmt &part);
/// Whether it reads any of them, also by way of a variable.
bool readsBuiltin(const clang::Stmt &code, Forms &forms);
/// Whether only parameters that never change decide it, so that it means the same from the start of the kernel on.
bool isOfParameters(const clang::Expr &expr, Forms &forms);
/// The constants that stand for the block's size, as 256 does in `blockIdx.x * 256`. `forms` then takes them as that.
std::vector<const clang::Expr *> readAsBlockSize(const clang::FunctionDecl &kernel, unsigned axis, int64_t size,
                                                 Forms &forms);

/// How a kernel's threads bear on each other, and what its own text does not show of their places.
struct Cooperation {
  explicit Cooperation(const clang::FunctionDecl &kernel);

  /// Through shared memory or a barrier.
  bool inBlock = false;
  /// Through a warp function or volatile memory, or in a way that cannot be seen.
  bool inWarp = false;
  /// Whether a helper, which may serve other kernels too, reads `threadIdx`; and whether one reads the others.
  bool hidesThread = false, hidesBlock = false;
};

/// The loops whose iterations are dealt out along an axis of the grid or of the block, as in
/// `for (i = threadIdx.x; i < n; i += blockDim.x)`. Unset if that index or that size has any other use, since then it
/// matters how many there are. `index` is `ThreadIndex` or `BlockIndex`.
std::optional<std::vector<CountedLoop>> loopsDealtBy(const clang::FunctionDecl &kernel, Forms::Builtin builtin,
                                                     unsigned axis, Forms &forms);

} // namespace warplint

// Whether one iteration of a loop may touch what another stores.
//
// Two accesses to a buffer are safe if their offsets have one form, and that form gives each iteration elements of its
// own. The form is read as a number in a mixed radix, whose digits are the counters. In `out[(row * n + k) * m + j]`,
// `j` counts up to `m`, which is the weight of `k`: no two values of `k` then meet. Offsets of other forms are
// read as a row and a column, and are safe if the loops' bounds keep those from both being equal. All else counts as a
// dependence.
//
// Guarantees: the answer holds for all data and every number of iterations.
// Assumes: a stride that comes at run time is not 0, and buffers are apart unless an `Overlap` says otherwise.
#pragma once

#include "checks/facts/CountedLoop.h"
#include "checks/facts/Effects.h"

namespace warplint {

/// What may pass through memory from one iteration to another, from the least to the most.
enum class Carried : uint8_t {
  Nothing,
  /// Only between atomics, or between accesses of which data places at least one.
  AsDataDecides,
  Something,
};

/// `accumulators` are elements that the loop only adds to. Their caller combines them, so they may be the same in every
/// iteration, provided that nothing else reaches them. The caller answers for the accesses in `exempt`.
Carried carriedInMemory(const CountedLoop &loop, llvm::ArrayRef<const clang::Expr *> accumulators,
                        llvm::ArrayRef<Overlap> overlaps, Forms &forms,
                        llvm::ArrayRef<const clang::Expr *> exempt = {});

/// Whether nothing in the loop but `accumulators` reaches those elements, and none of them is another's alias.
bool areAccumulatorsPrivate(const CountedLoop &loop, llvm::ArrayRef<const clang::Expr *> accumulators,
                            llvm::ArrayRef<Overlap> overlaps, Forms &forms);

} // namespace warplint

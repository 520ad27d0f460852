// Where one thread's accesses may meet, once several threads make them.
#pragma once

#include "checks/transform/Draft.h"

namespace warplint {

/// Whether at least one of them stores, to memory that the other may touch.
bool mayConflict(const MemoryAccess &a, const MemoryAccess &b, const Draft &draft);

/// For a step that regroups threads: none may work with another, and no helper may read its place.
void requireLoneThreads(const Draft &draft);

/// For a step that gives one block the work of several: one that waits for another would now wait for itself.
void requireIndependentBlocks(const Effects &whole, Draft &draft);

/// For a sum ahead of an atomic: nothing may tell that the sum comes later, and from another thread: no fence orders
/// it, and only what lies behind a barrier reads it.
void requireUnobserved(const clang::CallExpr &atomic, llvm::ArrayRef<const clang::Stmt *> code, Draft &draft);
/// The same for a buffer that the kernel must only add to.
void requireOnlySums(const Buffer &target, Draft &draft);

/// Null if it is in none of them.
const ParallelLoop *loopHolding(const MemoryAccess &access, llvm::ArrayRef<ParallelLoop> loops);

/// For two accesses in loops that a group has split: whether only one of its threads can make both at one element.
bool stayInOneThread(const MemoryAccess &a, const MemoryAccess &b, llvm::ArrayRef<ParallelLoop> loops, Draft &draft,
                     Carried most = Carried::Nothing);

/// Whether the threads take every index from 0 up to the loop's bound between them, and keep nothing of its work.
bool coversIndices(const ParallelLoop &loop, Draft &draft);
/// For a step that gives a loop's iterations to other threads: nothing else may meet their accesses.
void requireOwnAccesses(const ParallelLoop &loop, Draft &draft);
/// Both of those, for a loop over the grid whose items a step numbers anew.
void requireItemsInAnyOrder(const CountedLoop &dealt, Draft &draft);

/// The innermost statement that holds them all.
const clang::Stmt &commonStatementOf(llvm::ArrayRef<const clang::Stmt *> parts, const Draft &draft);
/// From the innermost.
std::vector<const clang::Stmt *> loopsAround(const clang::Stmt &stmt, const Draft &draft);

} // namespace warplint

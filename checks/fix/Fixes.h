// Rewrites that cure a finding. Each is offered only where every use of what it changes is accounted for.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Lengthens the rows of a shared array, if the model then sees the conflict gone.
std::optional<Proposal> padSharedTile(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
/// Permutes the elements of a flat shared array.
std::optional<Proposal> swizzleSharedArray(const KernelView &view, const Finding &finding,
                                           const Surroundings &surroundings);
/// Swaps a block's x and y; in its launches too, unless it is square.
std::optional<Proposal> swapAxes(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
/// Turns a loop over a thread's chunk into a grid-stride loop.
std::optional<Proposal> strideOverGrid(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings);
std::optional<Proposal> makeConstantsFloat(const KernelView &view, const Finding &finding,
                                           const Surroundings &surroundings);

/// Gives each thread's item to a warp, whose lanes share its loops.
std::optional<Proposal> giveEachItemAWarp(const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings);
/// The same with four lanes, which suits short loops, and leaves eight neighbouring items a sector of their own.
std::optional<Proposal> giveEachItemAFewLanes(const KernelView &view, const Finding &finding,
                                              const Surroundings &surroundings);

/// Lets a block's first warp share a loop that its first thread ran.
std::optional<Proposal> giveLoopToFirstWarp(const KernelView &view, const Finding &finding,
                                            const Surroundings &surroundings);

/// Deals a loop's trips out to copies of the grid, along an axis that the kernel does not use.
std::optional<Proposal> spreadLoopOverBlocks(const KernelView &view, const Finding &finding,
                                             const Surroundings &surroundings);

/// Cuts a few large blocks into many small ones, or widens blocks that are less than a warp.
std::optional<Proposal> resizeBlocks(const KernelView &view, const Finding &finding, const Surroundings &surroundings);

std::optional<Proposal> dropIdleBlocks(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings);

/// Gives each thread several neighbouring elements, moved as one.
std::optional<Proposal> widenAccesses(const KernelView &view, const Finding &finding, const Surroundings &surroundings);

/// Sums in each thread and then in its warp, ahead of one atomic.
std::optional<Proposal> sumBeforeAtomic(const KernelView &view, const Finding &finding,
                                        const Surroundings &surroundings);

/// Tells the compiler that buffers are aligned, so that it moves a thread's neighbouring elements as vectors.
std::optional<Proposal> assumeAlignment(const KernelView &view, const Finding &finding,
                                        const Surroundings &surroundings);

/// The same for a `__device__` array, by aligning it.
std::optional<Proposal> alignArray(const KernelView &view, const Finding &finding, const Surroundings &surroundings);

/// Marks a kernel's pointers `__restrict__`, where every launch gives it distinct buffers.
std::optional<Proposal> restrictPointers(const KernelView &view, const Finding &finding,
                                         const Surroundings &surroundings);
/// Keeps a loop's sums in local variables, where it kept them in memory.
std::optional<Proposal> sumInRegisters(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings);
/// Launches more blocks of a kernel that loops over the grid.
std::optional<Proposal> enlargeGrid(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
std::optional<Proposal> moveTableToGlobal(const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings);

/// SYCL: swaps the two ids of a square range.
std::optional<Proposal> swapDimensions(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings);
std::optional<Proposal> padLocalAccessor(const KernelView &view, const Finding &finding,
                                         const Surroundings &surroundings);
/// OpenMP: exchanges the two loops of a `collapse(2)`.
std::optional<Proposal> reorderCollapsedLoops(const KernelView &view, const Finding &finding,
                                              const Surroundings &surroundings);
std::optional<Proposal> collapseLoops(const KernelView &view, const Finding &finding, const Surroundings &surroundings);

} // namespace warplint

// Rewrites that cure a finding. Each is offered only where every use of what it changes is accounted for.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Lengthens the rows of a shared array, if the model then sees the conflict gone.
std::optional<Proposal> padSharedTile(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
/// Swaps the axes of a square block.
std::optional<Proposal> swapAxes(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
/// Turns a loop over a thread's chunk into a grid-stride loop.
std::optional<Proposal> strideOverGrid(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings);
std::optional<Proposal> makeConstantsFloat(const KernelView &view, const Finding &finding,
                                           const Surroundings &surroundings);

/// Gives each thread's item to a warp, whose lanes share its loops.
std::optional<Proposal> giveEachItemAWarp(const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings);
/// Marks a kernel's pointers `__restrict__`, where every launch gives it distinct buffers.
std::optional<Proposal> restrictPointers(const KernelView &view, const Finding &finding,
                                         const Surroundings &surroundings);
/// Launches more blocks of a kernel that loops over the grid.
std::optional<Proposal> enlargeGrid(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
std::optional<Proposal> moveTableToGlobal(const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings);

} // namespace warplint

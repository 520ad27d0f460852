// Rewrites that cure a finding. Each is offered only where every use of what it changes is accounted for.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Lengthens the rows of a shared array, if the model then sees the conflict gone.
std::optional<Fix> padSharedTile(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
/// Swaps the axes of a square block.
std::optional<Fix> swapAxes(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
/// Turns a loop over a thread's chunk into a grid-stride loop.
std::optional<Fix> strideOverGrid(const KernelView &view, const Finding &finding, const Surroundings &surroundings);
std::optional<Fix> makeConstantsFloat(const KernelView &view, const Finding &finding, const Surroundings &surroundings);

} // namespace warplint

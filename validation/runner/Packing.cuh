// Runs several of a kernel's blocks in each real one, where they share its shared memory. The kernel sees its own
// indices. WARPLINT_PACKING is the number of blocks in one; or 0 and the number of real threads that stand for each of
// the kernel's, in blocks of any size; then the kernel's grid and its block.
#pragma once

namespace warplint {

template <unsigned Packed, unsigned Sharers, unsigned GridX, unsigned GridY, unsigned GridZ, unsigned BlockX,
          unsigned BlockY, unsigned BlockZ>
struct Packing {
  static constexpr unsigned kThreads = BlockX * BlockY * BlockZ;

  static __device__ __forceinline__ unsigned own() {
    return Packed != 0 ? threadIdx.x : (1ULL * blockIdx.x * blockDim.x + threadIdx.x) / Sharers;
  }
  /// Which of the threads that stand for one this is; or which copy of the grid.
  static __device__ __forceinline__ int share() {
    return Packed != 0 ? blockIdx.x / (GridX * GridY * GridZ) : (blockIdx.x * blockDim.x + threadIdx.x) % Sharers;
  }
  static __device__ __forceinline__ uint3 thread() {
    return {own() % BlockX, own() / BlockX % BlockY, own() / (BlockX * BlockY) % BlockZ};
  }
  static __device__ __forceinline__ uint3 block() {
    const unsigned index = blockIdx.x * Packed + own() / kThreads;
    return {index % GridX, index / GridX % GridY, index / GridX / GridY % GridZ};
  }
  static constexpr dim3 kBlock{BlockX, BlockY, BlockZ}, kGrid{GridX, GridY, GridZ};
};

} // namespace warplint

// Its declarations of the real variables must come ahead of the macros.
#include <device_launch_parameters.h>

#define WARPLINT_SHARE (::warplint::Packing<WARPLINT_PACKING>::share())
#define threadIdx (::warplint::Packing<WARPLINT_PACKING>::thread())
#define blockIdx (::warplint::Packing<WARPLINT_PACKING>::block())
// Host variables and members go by these two names too, so they must stay names.
__device__ constexpr dim3 warplint_block = ::warplint::Packing<WARPLINT_PACKING>::kBlock,
                          warplint_grid = ::warplint::Packing<WARPLINT_PACKING>::kGrid;
#define blockDim warplint_block
#define gridDim warplint_grid
#undef __launch_bounds__
#define __launch_bounds__(...)

// RUN: %lint --checks divergent-barrier | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks divergent-barrier --cuda-path none | FileCheck %s --implicit-check-not=finding
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void even_lanes() {
  if (threadIdx.x % 2 == 0)
    // CHECK: finding [[@LINE+1]]: warning: only 16 of a warp's 32 live lanes reach this barrier
    __syncthreads();
}

__global__ void first_warp() {
  if (threadIdx.x < 32)
    // CHECK: finding [[@LINE+1]]: warning: some of the block's threads reach this barrier more often than others
    cg::this_thread_block().sync();
}

__global__ void uneven_trips() {
  for (int row = threadIdx.x / 32; row < 5; row += 4)
    // CHECK: finding [[@LINE+1]]: warning: some of the block's threads
    __syncthreads();
}

__device__ void helper(const float *x) {
  if (x[threadIdx.x] < 0)
    return;
  // CHECK: finding [[@LINE+1]]: warning: only {{[0-9]+}} of a warp's 32 live lanes
  __syncthreads();
}
__global__ void by_data(float *x) {
  helper(x);
  x[threadIdx.x] = 0;
}

__global__ void half_a_shuffle(float *x) {
  float v = x[threadIdx.x];
  if (threadIdx.x % 32 < 16)
    // CHECK: finding [[@LINE+1]]: warning: the mask names 32 live lanes but only 16 reach this call{{.*}} (shuffle)
    v += __shfl_down_sync(0xFFFFFFFF, v, 8);
  x[threadIdx.x] = v;
}

__global__ void last_block(float *x, int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x < n) {
    // CHECK: finding [[@LINE+1]]: warning: only 8 of a warp's 32 live lanes
    __syncthreads();
    x[threadIdx.x] = 0;
  }
}

// Every live thread reaches the rest equally often.

__global__ void quiet(float *x, const int *flags, int n) {
  __shared__ bool again;
  if (flags[blockIdx.x] == 0)
    return;
  if (n > 5)
    __syncthreads();
  if (blockIdx.x == 0)
    __syncthreads();
  while (again)
    __syncthreads();
  for (int i = threadIdx.x; i < threadIdx.x + n; i += 7)
    __syncthreads();
  float v = x[threadIdx.x];
  if (threadIdx.x < 32)
    v += __shfl_down_sync(0xFFFFFFFF, v, 1);
  if (threadIdx.x % 32 < 16)
    v += __shfl_down_sync(0xFFFF, v, 1);
  if (v > 0)
    v += __shfl_down_sync(__activemask(), v, 1);
  for (int d = 16; d > 0; d /= 2)
    v += __shfl_xor_sync(~0U, v, d);
  if (v > 0)
    v = __shfl_sync(~0U, v, 0);
  if (__syncthreads_or(v > 0))
    __syncthreads();
  if (threadIdx.x % 2 == 0)
    return;
  __syncthreads();
}

__global__ void specialised_warps() {
  if (threadIdx.x < 32)
    __syncthreads();
  else
    __syncthreads();
}

__global__ void whole_blocks(float *x, int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x < n)
    __syncthreads();
}

// Two warps a block fit the bound as well as 8x8 threads do.
__global__ void __launch_bounds__(64) warp_for_each_y(float *x) {
  if (threadIdx.y == 1)
    x[threadIdx.x] = __shfl_xor_sync(~0U, x[threadIdx.x], 1);
  x[threadIdx.x] += 1;
}

// A lane that returns from the kernel's last call has left the kernel.
__device__ void pair_up(float *x) {
  if (threadIdx.x % 32 >= 16)
    return;
  __syncthreads();
  x[threadIdx.x] = x[threadIdx.x ^ 1];
}
__global__ void only_calls(float *x) { pair_up(x); }

void run(float *x) {
  last_block<<<4, 256>>>(x, 1000);
  whole_blocks<<<4, 256>>>(x, 1024);
}

// A vote keeps all lanes in the loop, however their own counts differ.
__global__ void until_all_are_done(float *x) {
  for (int i = threadIdx.x % 32 * 5; __any_sync(~0U, i < 200); ++i)
    x[i] += __shfl_xor_sync(~0U, x[i], 1);
  for (int i = threadIdx.x % 32 * 5; __all_sync(~0U, i < 200); ++i)
    x[i] += __shfl_xor_sync(~0U, x[i], 1);
}

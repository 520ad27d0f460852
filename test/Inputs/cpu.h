// Runs CUDA kernels on the CPU, with nothing of warplint's: one coroutine for each thread of a block.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <ucontext.h>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __constant__
#define __shared__ static

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace cpu {

struct Thread {
  ucontext_t context;
  bool hasEnded, isAtBarrier;
  /// What it offers in a shuffle; two, since it may be one shuffle ahead of its reader.
  double offers[2];
  unsigned shuffles;
  char stack[1 << 15];
};
inline std::vector<Thread> threads(1024);
inline ucontext_t scheduler;
inline unsigned current;
inline std::function<void()> kernel;

/// Every thread runs up to its next pause before any goes on.
inline void pause() { swapcontext(&threads[current].context, &scheduler); }

inline void runBlock() {
  const unsigned count = blockDim.x * blockDim.y;
  for (unsigned index = 0; index < count; ++index) {
    Thread &thread = threads[index];
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack, 0, sizeof(thread.stack)};
    thread.context.uc_link = &scheduler;
    thread.hasEnded = thread.isAtBarrier = false;
    thread.shuffles = 0;
    makecontext(&thread.context, +[] { kernel(), threads[current].hasEnded = true; }, 0);
  }
  for (bool isAlive = true; std::exchange(isAlive, false);) {
    bool hasRun = false;
    for (current = 0; current < count; ++current)
      if (!threads[current].hasEnded && !threads[current].isAtBarrier) {
        threadIdx = {current % blockDim.x, current / blockDim.x, 0};
        swapcontext(&scheduler, &threads[current].context);
        hasRun = true;
      }
    for (unsigned index = 0; index < count; ++index) {
      threads[index].isAtBarrier &= hasRun;
      isAlive |= !threads[index].hasEnded;
    }
  }
}

inline void launch(dim3 grid, dim3 block, std::function<void()> body) {
  gridDim = grid, blockDim = block, kernel = body;
  for (blockIdx.z = 0; blockIdx.z < grid.z; ++blockIdx.z)
  for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y)
    for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x)
      runBlock();
}

} // namespace cpu

inline void __syncthreads() {
  cpu::threads[cpu::current].isAtBarrier = true;
  cpu::pause();
}

template <typename T> T __shfl_xor_sync(unsigned, T value, int bits) {
  const unsigned slot = cpu::threads[cpu::current].shuffles++ % 2;
  cpu::threads[cpu::current].offers[slot] = value;
  cpu::pause();
  return cpu::threads[cpu::current ^ bits].offers[slot];
}

/// The lanes that would read past their warp get another value than on a GPU, which no sum in lane 0 depends on.
template <typename T> T __shfl_down_sync(unsigned mask, T value, int by) {
  return __shfl_xor_sync(mask, value, cpu::current % 32 ^ (cpu::current + by) % 32);
}

template <typename T> T atomicAdd(T *place, T value) { return std::exchange(*place, *place + value); }
template <typename T> T max(T a, T b) { return a > b ? a : b; }
template <typename T> T min(T a, T b) { return a < b ? a : b; }

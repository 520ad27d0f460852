// RUN: %lint --checks low-occupancy | FileCheck %s --implicit-check-not=finding
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void scale(float *x) { x[I] *= 2; }
__global__ void inRounds(float *x, int n) {
  const int threads = gridDim.x * blockDim.x;
  for (int round = 0; round < n / threads; ++round)
    x[round * threads + I] *= 2;
}
__global__ void iterate(float *x) {
  float v = x[I];
  for (int k = 0; k < 2000; ++k)
    v = v * v + 1;
  x[I] = v;
}
__global__ void sweep(float *x, int n) {
  for (int i = I; i < n; i += gridDim.x * blockDim.x)
    x[i] *= 2;
}
__global__ void guarded(float *x, int n) {
  if (I < n)
    x[I] *= 2;
}
__global__ void alone(float *x, int n) {
  if (gridDim.x != 1)
    __builtin_trap();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] *= 2;
}
__global__ void staged(float *x) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = x[I];
  __syncthreads();
  x[I] = tile[0];
}
// CHECK: finding [[@LINE+1]]: warning: a block of 8 threads
__global__ void __launch_bounds__(8) bounded(float *x) { x[I] *= 2; }
__global__ void unlaunched(float *x) { x[I] *= 2; }

void run(float *x, int n, int threads) {
  // CHECK: finding [[@LINE+1]]: warning: a block of 1 thread leaves 31 of its 32 lanes empty (partial-warp)
  scale<<<n, 1>>>(x);
  // CHECK: finding [[@LINE+1]]: warning: a block of 65 threads leaves 31 of its 96 lanes empty
  iterate<<<n, 65>>>(x);
  // CHECK: finding [[@LINE+1]]: warning: a block of 100 threads
  scale<<<n, 100>>>(x);
  // CHECK: finding [[@LINE+1]]: warning: 96 KiB of shared memory a block leave room for 4 of an SM's 64 warps
  staged<<<n, 64, 96 << 10>>>(x);
  // CHECK: finding [[@LINE+1]]: warning: a grid of 4 blocks leaves most of the GPU idle: the H100 has 132 SMs
  sweep<<<4, 256>>>(x, 1 << 24);
  // CHECK: finding [[@LINE+1]]: warning: a grid of 8 blocks leaves most of the GPU idle
  sweep<<<8, 256>>>(x, n);
  // CHECK: finding [[@LINE+1]]: warning: a grid of 132 blocks has 6% of the threads{{.*}} (few-warps)
  sweep<<<132, 128>>>(x, 1 << 26);
  // CHECK: finding [[@LINE+1]]: warning: a grid of 132 blocks has 6% of the threads{{.*}} (few-warps)
  inRounds<<<132, 128>>>(x, 1 << 26);
  // CHECK: finding [[@LINE+1]]: warning: about 9{{.}}% of the grid's 1048576 blocks lie past the end{{.*}} (idle-blocks)
  guarded<<<1 << 20, 256>>>(x, 1 << 24);
  // CHECK: finding [[@LINE+1]]: warning: blocks of 64 threads end sooner than the GPU can start new ones (short-blocks)
  scale<<<1 << 20, 64>>>(x);

  scale<<<1 << 18, 256>>>(x);
  iterate<<<1 << 20, 64>>>(x);
  scale<<<1, 1>>>(x);
  alone<<<1, 1024>>>(x, 1 << 24);
  iterate<<<1, 1>>>(x);
  scale<<<8, 1>>>(x);
  scale<<<4, 256>>>(x);
  scale<<<n, 32>>>(x);
  scale<<<n, 250>>>(x);
  scale<<<n, dim3(1, 256)>>>(x);
  scale<<<n, threads>>>(x);
  sweep<<<528, 256>>>(x, 1 << 24);
  staged<<<n, 1024, 96 << 10>>>(x);
  staged<<<64, 64, 96 << 10>>>(x);
}

// Full warps would also take fewer turns at the counter.
__global__ void appends(const float *scores, int *count, int *list) {
  const int item = blockIdx.x * 6 + threadIdx.x;
  if (scores[item] > 0.1F)
    list[atomicAdd(count, 1)] = item;
}
void appendAll(const float *scores, int *count, int *list) {
  // CHECK: finding [[@LINE+1]]: warning: a block of 6 threads
  appends<<<50000, 6>>>(scores, count, list);
}

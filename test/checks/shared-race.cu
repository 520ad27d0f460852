// RUN: %lint --checks shared-race | FileCheck %s --implicit-check-not=finding
// RUN: rm -rf %t && warplint validate --plan %t %s && grep 'sanitizer racecheck' %t/cases/0.twin
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
#define T threadIdx.x

__global__ void reverse(float *x) {
  __shared__ float tile[128];
  tile[T] = x[T];
  // CHECK: finding [[@LINE+1]]: warning: thread 0 reads byte 508 of `tile`, which thread 127 of another warp writes
  x[T] = tile[127 - T];
}

__global__ void refill(float *x, int rounds) {
  __shared__ float tile[128];
  for (int r = 0; r < rounds; ++r) {
    // CHECK: finding [[@LINE+1]]: warning: in the loop's next pass, thread {{[0-9]+}} writes byte {{[0-9]+}} of `tile`, which thread {{[0-9]+}} of another warp reads in the pass before
    tile[T] = x[r * 128 + T];
    __syncthreads();
    x[r * 128 + T] = tile[127 - T];
  }
}

__global__ void withinAWarp(float *x) {
  __shared__ float tile[128];
  tile[T] = x[T];
  __syncwarp();
  x[T] = tile[T ^ 31];
}
__global__ void otherBytes(char *x) {
  __shared__ char flags[4];
  if (T % 32 == 0)
    flags[T / 32] = x[T];
  __syncwarp();
  x[T] = flags[T / 32];
}
__global__ void allWriteTheSame(float *x) {
  __shared__ float scale;
  scale = x[1000];
  x[T] *= scale;
}
__global__ void dataDecides(float *x) {
  __shared__ float found;
  if (x[T] == 1)
    found = T;
  if (x[T] == 2)
    x[T] = found;
}
__global__ void byAssembly(float *x) {
  __shared__ float tile[128];
  tile[T] = x[T];
  asm volatile("bar.sync 1, 128;");
  x[T] = tile[127 - T];
}
__global__ void mayBeOneWarp(float *x) {
  __shared__ float tile[1024];
  tile[T] = x[T];
  x[T] = tile[0];
}

template <int Call>
__device__ float exchange(float value) {
  __shared__ float slots[128];
  slots[T] = value;
  __syncthreads();
  return slots[127 - T];
}
__global__ void namesakes(float *x) { x[T] = exchange<1>(exchange<0>(x[T])); }

__device__ float mirror(cg::thread_group group, float value) {
  __shared__ float slots[128];
  slots[T] = value;
  group.sync();
  // CHECK: finding [[@LINE+1]]: warning: thread 0 reads byte 252 of `slots`
  return slots[T ^ 63];
}
__global__ void groupOfAWarp(float *x) { x[T] = mirror(cg::tiled_partition<32>(cg::this_thread_block()), x[T]); }

__device__ float mirrorIn(cg::thread_group group, float *slots, float value) {
  slots[T] = value;
  group.sync();
  return slots[T ^ 63];
}
__global__ void groupsOfSeveralWarps(float *x) {
  __shared__ float a[128], b[128], c[128], d[128];
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<64>(block);
  c[T] = mirrorIn(block, a, x[T]) + mirrorIn(tile, b, x[T]);
  tile.sync();
  d[T] = c[T ^ 63];
  block.barrier_wait(block.barrier_arrive());
  x[T] = d[T ^ 127];
}

void run(float *x, int n) {
  groupOfAWarp<<<n, 128>>>(x);
  groupsOfSeveralWarps<<<n, 128>>>(x);
  namesakes<<<n, 128>>>(x);
  reverse<<<n, 128>>>(x);
  refill<<<n, 128>>>(x, n);
  withinAWarp<<<n, 128>>>(x);
  otherBytes<<<n, 128>>>((char *)x);
  allWriteTheSame<<<n, 128>>>(x);
  dataDecides<<<n, 128>>>(x);
  byAssembly<<<n, 128>>>(x);
  mayBeOneWarp<<<1, n>>>(x);
}

__global__ void clearsAndCounts(const int *values, int *out) {
  __shared__ int bins[128];
  bins[T] = 0;
  // CHECK: finding [[@LINE+1]]: warning: thread {{[0-9]+}} updates byte {{[0-9]+}} of `bins`, which thread {{[0-9]+}} of another warp writes
  atomicAdd(&bins[values[T]], 1);
  __syncthreads();
  out[T] = bins[T];
}

__global__ void countsByWarp(const int *values, int *out) {
  __shared__ int bins[4][32];
  bins[T / 32][T % 32] = 0;
  __syncwarp();
  atomicAdd(&bins[T / 32][values[T] & 31], 1);
  __syncthreads();
  out[T] = bins[0][T % 32];
}

void count(const int *values, int *out) {
  clearsAndCounts<<<1, 128>>>(values, out);
  countsByWarp<<<1, 128>>>(values, out);
}

// Only warps that are next to each other share a row.
__global__ void nextRow(float *x) {
  __shared__ float rows[33][32];
  rows[threadIdx.y][T] = x[T];
  // CHECK: finding [[@LINE+1]]: warning: thread {{[0-9]+}} reads byte {{[0-9]+}} of `rows`
  x[T] = rows[threadIdx.y + 1][T];
}
void shift(float *x) { nextRow<<<1, dim3(32, 32)>>>(x); }

__global__ void clearsAndMarks(const int *values, int *out) {
  __shared__ int isSeen[128];
  isSeen[T] = 0;
  // CHECK: finding [[@LINE+1]]: warning: thread {{[0-9]+}} updates byte {{[0-9]+}} of `isSeen`
  isSeen[values[T]] = 1;
  __syncthreads();
  out[T] = isSeen[T];
}
void mark(const int *values, int *out) { clearsAndMarks<<<1, 128>>>(values, out); }

// Two tables in one array: data reaches only the one that it indexes.
__global__ void marksOtherPart(const int *values, int *out) {
  extern __shared__ int all[];
  all[T] = out[T];
  (all + 128)[values[T]] = 1;
  atomicAdd(&all[256 + values[T]], 1);
  __syncthreads();
  out[T] = all[127 - T] + all[128 + T] + all[256 + T];
}
__global__ void marksFirstPart(const int *values, int *out) {
  extern __shared__ int all[];
  all[128 + T] = out[T];
  all[values[T]] = 1;
  __syncthreads();
  out[T] = all[T] + all[255 - T];
}
__global__ void clearsOtherPart(const int *values, int *out) {
  extern __shared__ int all[];
  int *bins = all + 128;
  bins[T] = 0;
  // CHECK: finding [[@LINE+1]]: warning: thread {{[0-9]+}} updates byte {{[0-9]+}} of `all`
  atomicAdd(&bins[values[T]], 1);
  __syncthreads();
  out[T] = bins[T];
}
__global__ void marksVolatile(const int *values, int *out) {
  __shared__ int isSeen[128];
  isSeen[T] = 0;
  static_cast<volatile int *>(isSeen)[values[T]] = 1;
  __syncthreads();
  out[T] = isSeen[T];
}
void parts(const int *values, int *out) {
  marksOtherPart<<<1, 128, 1536>>>(values, out);
  marksFirstPart<<<1, 128, 1024>>>(values, out);
  clearsOtherPart<<<1, 128, 1024>>>(values, out);
  marksVolatile<<<1, 128>>>(values, out);
}

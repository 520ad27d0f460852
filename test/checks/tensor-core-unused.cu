// RUN: %lint --checks tensor-core-unused | FileCheck %s --implicit-check-not=finding
#include <cuda_fp16.h>
#define COL (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void naive(const half *a, const half *b, half *c) {
  half sum = 0;
  // CHECK: finding [[@LINE+1]]: warning: this loop is a matrix product {{.*}} (naive) also [[@LINE+2]]
  for (int k = 0; k < 1024; ++k)
    sum += a[ROW * 1024 + k] * b[k * 1024 + COL];
  c[ROW * 1024 + COL] = sum;
}

__global__ void flat(const float *a, const float *b, float *c, int n) {
  float sum = 0;
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (naive)
  for (int k = 0; k < n; ++k)
    sum = fmaf(a[COL / 1024 * n + k], b[k * 1024 + COL % 1024], sum);
  c[COL] = sum;
}

__global__ void registerTiled(float *c, int n) {
  __shared__ float a[16][64], b[16][64];
  float sums[4][4] = {};
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (tiled)
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j)
        sums[i][j] += a[k % 16][threadIdx.x / 16 * 4 + i] * b[k % 16][threadIdx.x % 16 * 4 + j];
  c[COL] = sums[3][3];
}

// Blocks that leave at once add no products.
__global__ void idleBlocks(const float *a, const float *b, float *c) {
  if (blockIdx.x >= 32)
    return;
  float sum = 0;
  for (int k = 0; k < 1024; ++k)
    sum += a[blockIdx.x % 2 * 16384 + k] * b[k * 4096 + blockIdx.x / 2 * 256 + threadIdx.x];
  c[COL] = sum;
}
void runIdleBlocks(float *x) { idleBlocks<<<8192, 256>>>(x, x, x); }

#define SUM(name, term)                                                                  \
  __global__ void name(const float *a, const float *b, const int *at, float *c, int n) { \
    float sum = 0;                                                                       \
    for (int k = 0; k < n; ++k)                                                          \
      sum += term;                                                                       \
    c[COL] = sum;                                                                        \
  }
SUM(matrixVector, a[k * n + COL] * b[k])
SUM(batchedMatrixVector, a[(blockIdx.x * n + k) * n + threadIdx.x] * b[blockIdx.x * n + k])
SUM(dot, a[k * n + COL] * b[k * n + COL])
SUM(filter, a[COL + k] * b[k])
SUM(filterForEachChannel, a[COL + k] * b[blockIdx.x * n + k])
SUM(sparse, a[ROW * n + k] * b[at[COL + k]])
SUM(distances, (a[ROW * n + k] - b[k * n + COL]) * (a[ROW * n + k] - b[k * n + COL]))
__global__ void outer(const float *a, const float *b, float *c) { c[ROW * 1024 + COL] = a[ROW] * b[COL]; }

// Lanes that share a dot product make a matrix product only where known sizes give it many columns.
#define DOTS(name)                                                                            \
  __global__ void name(const __half *a, const __half *b, float *c) {                          \
    float sum = 0;                                                                            \
    for (int k = threadIdx.x; k < 4096; k += 32)                                              \
      sum += __half2float(a[blockIdx.x * 4096 + k]) * __half2float(b[blockIdx.y * 4096 + k]); \
    for (int gap = 16; gap > 0; gap /= 2)                                                     \
      sum += __shfl_xor_sync(~0U, sum, gap);                                                  \
    if (threadIdx.x == 0)                                                                     \
      c[blockIdx.y * 4096 + blockIdx.x] = sum;                                                \
  }
// CHECK: finding [[@LINE+1]]: warning:
DOTS(manyColumns)
DOTS(fewColumns)
DOTS(openColumns)

// A warp has one row of weights, and shares the values only with the other warps.
__global__ void weighValues(const __half *v, float *out) {
  __shared__ __half weights[64][64];
  for (int at = threadIdx.x; at < 64 * 32; at += 256) {
    float sum = 0;
    // CHECK: finding [[@LINE+1]]: warning:
    for (int j = 0; j < 64; ++j)
      sum += __half2float(weights[at / 32][j]) * __half2float(v[(blockIdx.x * 64 + j) * 32 + at % 32]);
    out[blockIdx.x * 64 * 32 + at] = sum + __shfl_xor_sync(~0U, sum, 1);
  }
}
void runDots(const __half *a, float *c, int columns) {
  manyColumns<<<dim3(4096, 2048), 32>>>(a, a, c);
  fewColumns<<<dim3(4096, 4), 32>>>(a, a, c);
  openColumns<<<dim3(4096, columns), 32>>>(a, a, c);
  weighValues<<<8192, 256>>>(a, c);
}

__global__ void fourBytesAtOnce(const int *a, const int *b, int *c, int words) {
  int sum = 0;
  // CHECK: finding [[@LINE+1]]: warning: this loop is a matrix product
  for (int k = 0; k < words; ++k)
    sum = __dp4a(a[ROW * words + k], b[k * 4096 + COL], sum);
  c[ROW * 4096 + COL] = sum;
}

__global__ void columnOfResults(const half *a, const half *b, float *c, int depth) {
  float sums[32] = {};
  // CHECK: finding [[@LINE+1]]: warning: this loop is a matrix product
  for (int k = 0; k < depth; ++k) {
    const float factor = __half2float(b[k * 65536 + COL]);
#pragma unroll
    for (int row = 0; row < 32; ++row)
      sums[row] += __half2float(a[k * 32 + row]) * factor;
  }
#pragma unroll
  for (int row = 0; row < 32; ++row)
    c[row * 65536 + COL] = sums[row];
}

// RUN: %lint --checks tensor-core-layout | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks tensor-core-layout --cuda-path none | FileCheck %s --implicit-check-not=finding
#include <cublas_v2.h>
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void fragments(const half *a, float *c, int pitch) {
  __shared__ half tile[16][17];
  fragment<matrix_a, 16, 16, 16, half, row_major> part;
  fragment<accumulator, 16, 16, 16, float> sum;
  // CHECK: finding [[@LINE+1]]: warning: ldm = 17 is 34 bytes, and WMMA needs a multiple of 16{{.*}} (pitch)
  load_matrix_sync(part, tile[0], 17);
  // CHECK: finding [[@LINE+1]]: warning: the pointer is 16 bytes past the 32-byte boundary{{.*}} (alignment)
  load_matrix_sync(part, a + 8, 64);
  // CHECK: finding [[@LINE+1]]: warning: ldm = 18 is 72 bytes
  store_matrix_sync(c, sum, 18, mem_row_major);
  load_matrix_sync(part, a + 16, 24);
  load_matrix_sync(part, a + blockIdx.x * 16 * pitch, pitch);
  store_matrix_sync(c + 8, sum, 20, mem_row_major);
}

#define N CUBLAS_OP_N
#define T CUBLAS_OP_T
#define INT8(opA, opB, m, n, k, lda, ldb) cublasGemmEx(h, opA, opB, m, n, k, a, a, CUDA_R_8I, lda, a, CUDA_R_8I, ldb, a, c, CUDA_R_32I, m, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT)

static void wrapper(cublasHandle_t h, const half *a, half *c, int k) {
  // CHECK: finding [[@LINE+1]]: warning: k = 4100, ldb = 4100 are not a multiple of 16 bytes: cuBLAS picks a kernel that is about 3 times slower
  cublasHgemm(h, N, N, 4096, 4096, k, a, a, 4096, a, k, a, c, 4096);
}

void products(cublasHandle_t h, const half *a, half *c, const float *f, float *g, int n) {
  wrapper(h, a, c, 4100);
  // CHECK: finding [[@LINE+1]]: warning: m = 4095 is not a multiple of 16 bytes: {{.*}} 5.6 times slower
  cublasHgemm(h, N, N, 4095, 4096, 4096, a, a, 4096, a, 4096, a, c, 4096);
  // CHECK: finding [[@LINE+1]]: warning: the address of B is not
  cublasHgemm(h, N, N, n, n, n, a, a, n, a + 1, n, a, c, n);
  // CHECK: finding [[@LINE+1]]: warning: lda is not
  cublasHgemm(h, N, N, n, n, n, a, a, 2 * n + 1, a, n, a, c, n);
  // CHECK: finding [[@LINE+1]]: note: m = 30
  cublasHgemm(h, N, N, 30, 32, 32, a, a, 32, a, 32, a, c, 32);
  // CHECK: finding [[@LINE+1]]: warning: 8-bit inputs are not in the TN form: {{.*}} 10 times slower (transposes)
  INT8(N, N, 4096, 4096, 4096, 4096, 4096);
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} cuBLAS refuses the call
  INT8(T, N, 4096, 4096, 4098, 4098, 4098);

  cublasHgemm(h, N, N, 4096, 4095, 4096, a, a, 4096, a, 4096, a, c, 4096);
  cublasHgemm(h, N, T, 4096, 4096, 4095, a, a, 4096, a, 4096, a, c, 4096);
  cublasHgemm(h, N, N, 4104, 4104, 4104, a, a + 8, 4104, a, 4104, a, c, 4104);
  cublasHgemm(h, N, N, n + 1, n, (n + 7) / 8 * 8, a, a + n, n, a, n, a, c, n);
  cublasSgemm(h, N, N, 4097, 4097, 4097, f, f, 4097, f, 4097, f, g, 4097);
  INT8(T, N, 4100, 4095, 4096, 4096, 4096);
}

template <int Launch>
__global__ void sized(float *c, int n) {
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  store_matrix_sync(c + blockIdx.x * 16 * n, sum, n, mem_row_major);
}

__global__ void pinned(float *c, int n) {
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  // CHECK: finding [[@LINE+1]]: warning: ldm = 4097
  store_matrix_sync(c, sum, n, mem_row_major);
}

void bySize(float *c, int n, int stride) {
  if (n == 4097)
    pinned<<<64, 32>>>(c, n);
  if (n > 4096)
    sized<0><<<64, 32>>>(c, n);
  if (n < 1000)
    sized<1><<<64, 32>>>(c, n);
  sized<2><<<dim3(64, 1, (n + stride - 1) / stride), 32>>>(c, n);
}

// What warplint's stand-in says of PyTorch's types. Where TORCH_INCLUDE names the real headers, they must agree.
// RUN: %lint | FileCheck %s
// RUN: %if pytorch && toolkit %{ nvcc -std=c++20 --expt-relaxed-constexpr -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -I%torch -cubin %s -o %t %}
#include <ATen/AccumulateType.h>
#include <ATen/OpMathType.h>
#include <ATen/core/TensorAccessor.h>
#include <ATen/cuda/Atomic.cuh>
#include <c10/cuda/CUDAMathCompat.h>
#include <c10/util/complex.h>

static_assert(CUDA_VERSION >= 11000);

template <typename Expected, typename Found>
__device__ void expect(Found) {
  static_assert(std::is_same_v<Expected, Found>);
}

template <typename Short>
__device__ void checkOperators(Short a) {
  static_assert(sizeof(Short) == 2 && alignof(Short) == 2);
  static_assert(std::is_same_v<at::opmath_type<Short>, float> && std::is_same_v<at::acc_type<Short, true>, float>);
  expect<Short>(a * a);
  expect<Short>(-a);
  expect<Short>(2 - a);
  expect<Short>(a / int64_t{2});
  expect<float>(a + 1.f);
  expect<double>(0.5 * a);
  expect<bool>(a < a || 1 <= a || a > 0.5f);
}

using Matrix = at::PackedTensorAccessor32<c10::Half, 2>;
static_assert(sizeof(Matrix) == 24 && sizeof(at::PackedTensorAccessor64<float, 3>) == 56);
static_assert(alignof(c10::complex<float>) == 8 && sizeof(c10::complex<double>) == 16);

__global__ void kernel(Matrix matrix, c10::BFloat16 *sums, c10::complex<float> *z) {
  checkOperators(matrix[0][0]);
  checkOperators(sums[0]);
  expect<c10::complex<float>>(2.f * z[0] / z[1] - z[2]);
  expect<float>(c10::cuda::compat::max(z[0].real(), c10::cuda::compat::exp(1.f)));
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} 128 bytes apart
  gpuAtomicAdd(sums + (blockIdx.x * blockDim.x + threadIdx.x) * 64, c10::BFloat16(1.f));
}

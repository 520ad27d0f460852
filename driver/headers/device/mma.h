#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental::precision {
struct u4;
struct s4;
struct b1;
} // namespace experimental::precision

template <typename T, bool = __is_arithmetic(T) || __is_same(T, half) || __is_same(T, __nv_bfloat16)> struct __stored {
  using type = T;
};
template <typename T> struct __stored<T, false> {
  using type = int;
};
template <> struct __stored<precision::tf32> {
  using type = float;
};

template <typename Use, int m, int n, int k, typename T, typename Layout = void> struct fragment {
  using element_type = typename __stored<T>::type;
  using storage_element_type = element_type;
  enum {
    num_elements = __is_same(Use, accumulator) ? m * n / 32
                   : __is_same(T, half)        ? 16
                                               : (__is_same(Use, matrix_a) ? m : n) * k / 32,
    num_storage_elements = num_elements
  };
  element_type x[num_elements];
};

template <typename Fragment, typename T> __device__ void load_matrix_sync(Fragment &, const T *, unsigned ldm);
template <typename Fragment, typename T>
__device__ void load_matrix_sync(Fragment &, const T *, unsigned ldm, layout_t);
template <typename Fragment, typename T>
__device__ void store_matrix_sync(T *, const Fragment &, unsigned ldm, layout_t);
template <typename Fragment> __device__ void fill_fragment(Fragment &, typename Fragment::element_type);
template <typename D, typename A, typename B, typename C>
__device__ void mma_sync(D &, const A &, const B &, const C &, bool = false);
__device__ float __float_to_tf32(float);

namespace experimental {
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental
template <typename D, typename A, typename B, typename C>
__device__ void bmma_sync(D &, const A &, const B &, const C &, experimental::bmmaBitOp = experimental::bmmaBitOpXOR,
                          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC);

} // namespace nvcuda::wmma

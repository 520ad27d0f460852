// Stands in for every `torch/`, `ATen/` and `c10/` header that is missing: enough of PyTorch for an extension's
// kernels to be instantiated and its launches to be read.
#pragma once

#include "c10_types.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <cublas_v2.h>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_ALWAYS_INLINE inline
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define C10_CUDA_KERNEL_LAUNCH_CHECK()
#define C10_CUDA_CHECK(call) (void)(call)
#define AT_CUDA_CHECK(call) (void)(call)
#define TORCH_CUDABLAS_CHECK(call) (void)(call)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define TORCH_CHECK(condition, ...)                                                                                    \
  if (!(condition))                                                                                                    \
  abort()
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define AT_ASSERTM TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ERROR(...) abort()
#define PYBIND11_MODULE(name, module) template <typename Module> void __warplint_bind(Module module)
#define CUDA_KERNEL_LOOP_TYPE(i, n, T)                                                                                 \
  for (T i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

namespace c10 {

enum class ScalarType {
  Byte,
  Char,
  Short,
  Int,
  Long,
  Half,
  Float,
  Double,
  ComplexHalf,
  ComplexFloat,
  ComplexDouble,
  Bool,
  BFloat16,
  Float8_e4m3fn,
  Float8_e5m2
};
enum DeviceType { kCPU, kCUDA };
enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
const char *toString(ScalarType);
constexpr auto kByte = ScalarType::Byte, kChar = ScalarType::Char, kShort = ScalarType::Short, kInt = ScalarType::Int,
               kLong = ScalarType::Long, kHalf = ScalarType::Half, kFloat = ScalarType::Float,
               kDouble = ScalarType::Double, kBool = ScalarType::Bool, kBFloat16 = ScalarType::BFloat16, kUInt8 = kByte,
               kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong, kFloat16 = kHalf, kFloat32 = kFloat,
               kFloat64 = kDouble;
template <ScalarType> struct __type {
  using type = float;
};
#define __WARPLINT_TYPE(name, T)                                                                                       \
  template <> struct __type<ScalarType::name> {                                                                        \
    using type = T;                                                                                                    \
  };
__WARPLINT_TYPE(Byte, uint8_t)
__WARPLINT_TYPE(Char, int8_t)
__WARPLINT_TYPE(Short, int16_t)
__WARPLINT_TYPE(Int, int)
__WARPLINT_TYPE(Long, int64_t)
__WARPLINT_TYPE(Half, Half)
__WARPLINT_TYPE(Double, double)
__WARPLINT_TYPE(Bool, bool)
__WARPLINT_TYPE(ComplexFloat, complex<float>)
__WARPLINT_TYPE(ComplexDouble, complex<double>)
__WARPLINT_TYPE(BFloat16, BFloat16)

namespace cuda {
struct CUDAStream {
  cudaStream_t stream() const;
  operator cudaStream_t() const;
};
CUDAStream getCurrentCUDAStream(int device = -1), getDefaultCUDAStream(int device = -1);
int current_device(), device_count();
cudaError_t MaybeSetDevice(int);
struct CUDAGuard {
  template <typename T> CUDAGuard(T);
};
using OptionalCUDAGuard = CUDAGuard;
namespace compat {
using ::abs, ::ceil, ::copysign, ::exp, ::floor, ::log, ::log1p, ::max, ::min, ::pow, ::rsqrt, ::sincos, ::sqrt, ::tan,
    ::tanh;
}
} // namespace cuda
} // namespace c10

namespace at {
using namespace c10;
namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(int);
cublasHandle_t getCurrentCUDABlasHandle();
inline int warp_size() { return C10_WARP_SIZE; }
template <typename T> constexpr T ATenCeilDiv(T a, T b) { return (a + b - 1) / b; }
} // namespace cuda

struct PhiloxCudaState {
  uint64_t seed_, offset_;
};
namespace cuda::philox {
__host__ __device__ inline std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return {state.seed_, state.offset_};
}
} // namespace cuda::philox

namespace native {
template <typename T, int N> struct alignas(sizeof(T) * N) aligned_vector {
  T val[N];
};
namespace memory {
using native::aligned_vector;
}
template <typename T, typename Index>
__device__ void fastAtomicAdd(T *tensor, Index index, Index, typename __warplint_same<T>::type value, bool) {
  gpuAtomicAdd(tensor + index, value);
}
} // namespace native

template <typename T, bool = true>
using acc_type = std::conditional_t<std::is_integral_v<T>, int64_t, std::conditional_t<sizeof(T) == 8, T, float>>;
template <typename T> using opmath_type = std::conditional_t<std::is_class_v<T>, float, T>;
template <typename T> struct numeric_limits {
  using Limits = std::numeric_limits<opmath_type<T>>;
  static __host__ __device__ T lowest() { return Limits::lowest(); }
  static __host__ __device__ T max() { return Limits::max(); }
  static __host__ __device__ T lower_bound() { return Limits::has_infinity ? T(-Limits::infinity()) : lowest(); }
  static __host__ __device__ T upper_bound() { return Limits::has_infinity ? T(Limits::infinity()) : max(); }
};
template <typename T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <typename T> constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }

template <typename T> struct DefaultPtrTraits {
  using PtrType = T *;
};
template <typename T> struct RestrictPtrTraits {
  using PtrType = T *__restrict__;
};

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
struct TensorAccessor {
  __host__ __device__ decltype(auto) operator[](Index i) const {
    if constexpr (N == 1)
      return data_[i * strides_[0]];
    else
      return TensorAccessor<T, N - 1, Traits, Index>{data_ + i * strides_[0], sizes_ + 1, strides_ + 1};
  }
  __host__ __device__ Index size(Index axis) const { return sizes_[axis]; }
  __host__ __device__ Index stride(Index axis) const { return strides_[axis]; }
  __host__ __device__ T *data() const { return data_; }
  T *data_;
  const Index *sizes_, *strides_;
};

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
struct GenericPackedTensorAccessor {
  __host__ __device__ decltype(auto) operator[](Index i) const {
    return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i];
  }
  __host__ __device__ Index size(Index axis) const { return sizes_[axis]; }
  __host__ __device__ Index stride(Index axis) const { return strides_[axis]; }
  __host__ __device__ T *data() const { return data_; }
  T *data_;
  Index sizes_[N], strides_[N];
};
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;

struct Tensor;

namespace cuda::detail {
#define MAX_TENSORINFO_DIMS 25
template <typename T, typename Index> struct TensorInfo {
  T *data;
  Index sizes[MAX_TENSORINFO_DIMS], strides[MAX_TENSORINFO_DIMS];
  int dims;
};
template <typename T, typename Index> TensorInfo<T, Index> getTensorInfo(const Tensor &);
bool canUse32BitIndexMath(const Tensor &);
/// `Axes` is -1 where the tensor says how many it has.
template <typename T, typename Index, int Axes> struct IndexToOffset {
  static __host__ __device__ Index get(Index element, const TensorInfo<T, Index> &tensor) {
    Index offset = 0;
    for (int axis = (Axes < 0 ? tensor.dims : Axes) - 1; axis > 0; element /= tensor.sizes[axis--])
      offset += element % tensor.sizes[axis] * tensor.strides[axis];
    return offset + element * tensor.strides[0];
  }
};
} // namespace cuda::detail

} // namespace at

#include "torch_tensor.h"

namespace torch {
using namespace at;
}

#define __WARPLINT_WARP_SHUFFLE(name, builtin)                                                                         \
  template <typename T> __device__ T name(T value, int operand, int width = warpSize, unsigned mask = ~0U) {           \
    return builtin(mask, value, operand, width);                                                                       \
  }
__WARPLINT_WARP_SHUFFLE(WARP_SHFL, __shfl_sync)
__WARPLINT_WARP_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
__WARPLINT_WARP_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
__WARPLINT_WARP_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)

#define AT_DISPATCH_SWITCH(type, name, ...)                                                                            \
  [&] {                                                                                                                \
    switch (c10::ScalarType(type)) { __VA_ARGS__ default : abort(); }                                                  \
  }()
#define AT_PRIVATE_CASE_TYPE_USING_HINT(which, alias, ...)                                                             \
  case which: {                                                                                                        \
    using alias = typename c10::__type<which>::type;                                                                   \
    return __VA_ARGS__();                                                                                              \
  }
#define AT_DISPATCH_CASE(which, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(which, scalar_t, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...)                                                                           \
  AT_DISPATCH_CASE(c10::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(c10::kDouble, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(type, name, ...)                                                                    \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND(extra, type, name, ...)                                                         \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(extra, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(first, second, ...) AT_DISPATCH_FLOATING_TYPES_AND(first, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(first, second, third, ...) AT_DISPATCH_FLOATING_TYPES_AND(first, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(type, name, ...)                                                            \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(c10::kHalf, __VA_ARGS__))
#define AT_DISPATCH_COMPLEX_TYPES(type, name, ...)                                                                     \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(c10::ScalarType::ComplexFloat, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...)                                                                    \
  AT_DISPATCH_FLOATING_TYPES_AND(c10::ScalarType::ComplexFloat, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1 AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_CASE_ALL_TYPES AT_DISPATCH_CASE_FLOATING_TYPES
#define AT_DISPATCH_ALL_TYPES AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_ALL_TYPES_AND AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_INTEGRAL_TYPES(type, name, ...)                                                                    \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(c10::kInt, __VA_ARGS__) AT_DISPATCH_CASE(c10::kLong, __VA_ARGS__))
#define AT_DISPATCH_INDEX_TYPES(type, name, ...)                                                                       \
  AT_DISPATCH_SWITCH(type, name, AT_PRIVATE_CASE_TYPE_USING_HINT(c10::kLong, index_t, __VA_ARGS__))
#define AT_WRAP(...) __VA_ARGS__
#define AT_DISPATCH_V2(type, name, body, ...) AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(c10::kFloat, body))

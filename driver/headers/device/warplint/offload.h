// What the portable models share: a kernel that runs a functor over an index space, and the builtins that the model
// knows by name. They are host functions, as the functions that such a kernel calls are.
#pragma once

/// A function whose launch is read as its caller's.
#define __WARPLINT_LAUNCHER __attribute__((annotate("warplint.launcher")))
/// A method that is followed when a launch's sizes are worked out.
#define __WARPLINT_READ __attribute__((annotate("warplint.accessor")))
#define __WARPLINT_ANYWHERE __attribute__((host, device))

namespace __warplint {

using size_t = __SIZE_TYPE__;
constexpr int lanes = __WARPLINT_WARP;
constexpr bool isAmd = __WARPLINT_AMD;

#ifdef __CUDA_RUNTIME_H__
using ::dim3;
#else
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
} // namespace __warplint
// The calls that Clang makes of `<<<>>>`.
extern "C" unsigned __cudaPushCallConfiguration(__warplint::dim3, __warplint::dim3, __SIZE_TYPE__ = 0,
                                                void * = nullptr);
extern "C" int cudaConfigureCall(__warplint::dim3, __warplint::dim3, __SIZE_TYPE__ = 0, void * = nullptr);
namespace __warplint {
#endif
extern const __attribute__((device)) dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads(), __syncwarp();
unsigned __activemask(), __warplint_lane(), __warplint_opaque();
/// The lanes of a warp, which a SYCL kernel may choose.
int __warplint_width();
int __any_sync(unsigned, int), __all_sync(unsigned, int);
template <typename T> T __shfl_sync(unsigned, T, int, int);
template <typename T> T __shfl_up_sync(unsigned, T, unsigned, int);
template <typename T> T __shfl_down_sync(unsigned, T, unsigned, int);
template <typename T> T __shfl_xor_sync(unsigned, T, int, int);
template <typename T, typename U> T atomicAdd(T *, U);
/// Any other update.
template <typename T, typename U> T atomicExch(T *, U);

/// The result of a reduction or a scan over the threads.
template <typename T> T combined(T value) {
  return __shfl_xor_sync(__activemask(), value, __warplint_opaque(), __warplint_width());
}

constexpr size_t blocksFor(size_t items, size_t threads) { return (items + threads - 1) / threads; }
inline size_t globalX() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }
inline size_t globalY() { return size_t(blockIdx.y) * blockDim.y + threadIdx.y; }
inline size_t globalZ() { return size_t(blockIdx.z) * blockDim.z + threadIdx.z; }

/// The space of a functor that asks for its own index.
struct Everywhere {
  template <typename Body> __WARPLINT_ANYWHERE void visit(Body &body) const { body(); }
};

template <typename Body, typename Space, typename... Sums>
__WARPLINT_ANYWHERE void enter(Body &body, const Space &space, Sums... sums) {
  space.visit(body, sums...);
  (combined(sums), ...);
}

#define __WARPLINT_KERNEL(language)                                                                                    \
  template <typename Body, typename Space, typename... Sums>                                                           \
  __attribute__((global, annotate("warplint." #language))) void language##Kernel(Body __warplint_body, Space range) {  \
    enter(__warplint_body, range, Sums()...);                                                                          \
  }
__WARPLINT_KERNEL(sycl)
__WARPLINT_KERNEL(openmp)
__WARPLINT_KERNEL(kokkos)
__WARPLINT_KERNEL(thrust)

} // namespace __warplint

// HIP in CUDA's terms.
#pragma once

#include <cuda_runtime.h>

#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION 60400000
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...)                                                   \
  kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define hipError_t cudaError_t
#define hipSuccess cudaSuccess
#define hipStream_t cudaStream_t
#define hipEvent_t cudaEvent_t
#define hipTextureObject_t cudaTextureObject_t
#define hipMemcpyKind cudaMemcpyKind
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDefault cudaMemcpyDefault
#define hipStreamDefault cudaStreamDefault
#define hipGetErrorString cudaGetErrorString
#define hipLaunchKernel cudaLaunchKernel
#define hipLaunchCooperativeKernel cudaLaunchCooperativeKernel
#define hipDeviceProp_t cudaDeviceProp

#define __WARPLINT_HOST(name) template <typename... Arguments> hipError_t hip##name(Arguments &&...);
__WARPLINT_HOST(Malloc)
__WARPLINT_HOST(MallocManaged)
__WARPLINT_HOST(HostMalloc)
__WARPLINT_HOST(Free)
__WARPLINT_HOST(HostFree)
__WARPLINT_HOST(Memcpy)
__WARPLINT_HOST(MemcpyAsync)
__WARPLINT_HOST(MemcpyToSymbol)
__WARPLINT_HOST(Memset)
__WARPLINT_HOST(MemsetAsync)
__WARPLINT_HOST(DeviceSynchronize)
__WARPLINT_HOST(GetLastError)
__WARPLINT_HOST(PeekAtLastError)
__WARPLINT_HOST(GetDevice)
__WARPLINT_HOST(SetDevice)
__WARPLINT_HOST(GetDeviceCount)
__WARPLINT_HOST(GetDeviceProperties)
__WARPLINT_HOST(StreamCreate)
__WARPLINT_HOST(StreamDestroy)
__WARPLINT_HOST(StreamSynchronize)
__WARPLINT_HOST(EventCreate)
__WARPLINT_HOST(EventDestroy)
__WARPLINT_HOST(EventRecord)
__WARPLINT_HOST(EventSynchronize)
__WARPLINT_HOST(EventElapsedTime)

#pragma clang force_cuda_host_device begin
unsigned long long __ballot64_sync(unsigned, int);
inline unsigned long long __ballot(int vote) { return __ballot64_sync(__activemask(), vote); }
unsigned __bitextract_u32(unsigned, unsigned, unsigned);
inline unsigned __lane_id() { return __warplint_lane(); }
template <typename T> T __builtin_amdgcn_readfirstlane(T value) { return __shfl(value, 0); }
inline void __builtin_amdgcn_s_barrier() { __syncthreads(); }
inline void __builtin_amdgcn_wave_barrier() { __syncwarp(); }
template <typename T> T unsafeAtomicAdd(T *place, T value) { return atomicAdd(place, value); }

// HIP's vectors have arithmetic.
template <typename V> using __warplint_vector = __typeof__((void)V::x, (void)V::y, V());
#define __WARPLINT_VECTOR_OPERATOR(op)                                                                                 \
  template <typename V> __warplint_vector<V> operator op(V, V);                                                        \
  template <typename V> __warplint_vector<V> operator op(V, decltype(V::x));                                           \
  template <typename V> __warplint_vector<V> operator op(decltype(V::x), V);                                           \
  template <typename V, typename T> __warplint_vector<V> &operator op## = (V & a, T b) { return a = a op b; }
__WARPLINT_VECTOR_OPERATOR(+)
__WARPLINT_VECTOR_OPERATOR(-)
__WARPLINT_VECTOR_OPERATOR(*)
__WARPLINT_VECTOR_OPERATOR(/)
#pragma clang force_cuda_host_device end

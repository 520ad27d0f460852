// Included ahead of every file, as nvcc does. Declares what device code may use without an include.
// Functions with no body are modelled by name, or taken as pure.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

// The guards of the toolkit headers that this one replaces.
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __DEVICE_FUNCTIONS_H__
#define __MATH_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_20_INTRINSICS_H__
#define __SM_30_INTRINSICS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_32_INTRINSICS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_61_INTRINSICS_H__
#define __CHANNEL_DESCRIPTOR_H__
#define __TEXTURE_INDIRECT_FUNCTIONS_H__
#define __SURFACE_INDIRECT_FUNCTIONS_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

// The C library works on the device too. C++17's special functions and glibc's for `_FloatN` do not, and are most of
// <cmath>'s parse time.
#define _GLIBCXX_BITS_SPECFUN_H 1
#include <cstddef>
#if __has_include(<bits/floatn.h>)
#include <bits/floatn.h>
#undef __HAVE_FLOAT32
#undef __HAVE_FLOAT64
#undef __HAVE_FLOAT32X
#undef __HAVE_FLOAT64X
#endif
#pragma clang force_cuda_host_device begin
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#pragma clang force_cuda_host_device end

// The toolkit marks with this attribute the calls that a kernel may make too.
#define cudart_builtin device
#include <cuda_runtime_api.h>
#undef cudart_builtin
#include <library_types.h>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

// A `__shared__` object with a constructor is an error to Clang and a warning to nvcc.
#ifdef __WARPLINT_SHARED_OBJECTS
#undef __shared__
#define __shared__ __attribute__((annotate("warplint.shared")))
#endif
#undef __managed__
#define __managed__ __device__
#define __nv_is_extended_device_lambda_closure_type(type) false
#define __nv_is_extended_host_device_lambda_closure_type(type) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(type) false

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim, __warplint_cluster;
constexpr int warpSize = __WARPLINT_WARP;

/// The argument for a template parameter that a kernel calls, where nothing instantiates the kernel.
struct __warplint_functor {
  template <typename... Arguments> __device__ float operator()(Arguments &&...) const;
};

#pragma clang force_cuda_host_device begin
#include <warplint/intrinsics.h>
#include <warplint/cluster.h>
#include <warplint/atomics.h>
#include <warplint/math.h>
#include <warplint/vectors.h>
#pragma clang force_cuda_host_device end
#include <warplint/runtime.h>
#ifdef __WARPLINT_TEXTURE_REFERENCES
#include <warplint/texture_references.h>
#endif
#include <warplint/openmp.h>
#include <warplint/algorithms.h>

#endif

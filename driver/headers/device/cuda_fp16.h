#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#if __has_include(<nv/target>)
#include <nv/target>
#endif

#define __WARPLINT_ONE __half
#define __WARPLINT_TWO __half2
#define __WARPLINT_NAME(before, after) before##half##after
#include <warplint/short_float.h>

using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
__host__ __device__ __half2 __half2half2(__half);

#endif

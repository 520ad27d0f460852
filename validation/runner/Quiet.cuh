// Silences a kernel that runs on generated data. One that checks its input would do little else but print.
#pragma once

#include <cstdio>

/// Keeps alive what leads to a call.
__device__ unsigned warplint_printed;

template <typename... Values> __host__ __device__ int warplint_print(Values...) {
#ifdef __CUDA_ARCH__
  warplint_printed = 1;
#endif
  return 0;
}

namespace std {
using ::warplint_print;
} // namespace std

#define printf(...) warplint_print(__VA_ARGS__)

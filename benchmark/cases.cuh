// Calls a case's host function on buffers of its own, and prints the best of three times.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cuda_runtime.h>
#include <tuple>
#include <type_traits>

constexpr size_t kCaseBytes = size_t{5} << 28;

/// An `int` may be an index, and stays below 32.
template <typename T> __global__ void fillCase(unsigned *words) {
  const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  unsigned noise = at * 0x9E3779B9U;
  noise = (noise ^ noise >> 15) * 0x85EBCA6BU;
  words[at] = std::is_same_v<T, int>     ? noise >> 27
              : std::is_same_v<T, float> ? __float_as_uint(noise * 0x1p-32F)
                                         : noise ^ noise >> 13;
}

template <typename T> T *bufferOf() {
  unsigned *words = nullptr;
  cudaMalloc(&words, kCaseBytes);
  fillCase<std::remove_const_t<T>><<<kCaseBytes / 1024, 256>>>(words);
  return reinterpret_cast<T *>(words);
}

template <typename Result, typename... Elements>
void timeCase(const char *file, const char *name, Result (*function)(Elements *...)) {
  const std::tuple buffers{bufferOf<Elements>()...};
  double best = 1e30;
  for (int round = 0; round < 3; ++round) {
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    std::apply(function, buffers);
    cudaDeviceSynchronize();
    best = std::min(best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  if (cudaGetLastError() == cudaSuccess)
    std::printf("%s,%s,%.0f\n", file, name, best);
  std::fflush(stdout);
  std::apply([](auto *...each) { (cudaFree((void *)each), ...); }, buffers);
}

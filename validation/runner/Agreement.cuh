// Whether two kernels leave the same in memory.
#pragma once

#include "Kernel.cuh"

#include <cuda_fp16.h>

namespace warplint {

struct Comparison {
  unsigned differs;
  /// The bits of the greatest float that is not the same in both, which order as the numbers do.
  unsigned long long scale;
};

/// Floats are left to `compareFloats`; `isFloat` has a byte for each of an element's.
__global__ void compareBytes(const char *a, const char *b, int64_t bytes, int64_t stride, const char *isFloat,
                             Comparison *result) {
  WARPLINT_EACH(at, bytes)
  if (a[at] != b[at] && (!isFloat[at % stride] || at >= bytes / stride * stride))
    result->differs = 1;
}

template <typename Stored> __device__ double valueAt(const char *place) {
  Stored value;
  memcpy(&value, place, sizeof(value));
  return value;
}

/// A bfloat16 is read as a half too, for which the tolerance is also the last bit.
template <> __device__ double valueAt<__half>(const char *place) {
  __half_raw bits;
  memcpy(&bits, place, sizeof(bits));
  return __half2float(bits);
}

/// A fix may round or order a sum differently, and a sum that cancels keeps the rounding of its terms.
template <typename Stored>
__global__ void compareFloats(const char *a, const char *b, int64_t elements, int64_t stride, bool findsScale,
                              Comparison *result) {
  constexpr double kTolerance = 1e-3, kNoise = 1e-5;
  WARPLINT_EACH(element, elements) {
    const double x = valueAt<Stored>(a + element * stride), y = valueAt<Stored>(b + element * stride);
    bool isSame = true;
    for (unsigned byte = 0; byte < sizeof(Stored); ++byte)
      isSame &= a[element * stride + byte] == b[element * stride + byte];
    // What is NaN as a half may be a large bfloat16.
    if (isSame || (sizeof(Stored) > 2 && isnan(x) && isnan(y)))
      continue;
    if (findsScale && isfinite(x))
      atomicMax(&result->scale, (unsigned long long)__double_as_longlong(fabs(x)));
    else if (!isfinite(x) || !(fabs(x - y) <= kTolerance * fabs(x) + kNoise * __longlong_as_double(result->scale)))
      result->differs = 1;
  }
}

inline std::shared_ptr<char> copyOf(const void *memory, size_t bytes) {
  char *copy = nullptr;
  require(cudaMalloc(&copy, bytes));
  require(cudaMemcpy(copy, memory, bytes, cudaMemcpyDefault));
  return {copy, cudaFree};
}

inline bool holdsTheSame(const char *expected, const Output &output) {
  Comparison result{};
  const std::shared_ptr<char> onDevice = copyOf(&result, sizeof(result));
  auto *const tally = (Comparison *)onDevice.get();
  std::string isFloat(output.stride, '\0');
  for (const Field &field : output.fields) {
    if (field.fill != Field::Real && field.fill != Field::Half)
      continue;
    isFloat.replace(field.offset, field.width, field.width, '\1');
    require(cudaMemset(&tally->scale, 0, sizeof(result.scale)));
    for (const bool findsScale : {true, false})
      (field.width == 8   ? compareFloats<double>
       : field.width == 4 ? compareFloats<float>
                          : compareFloats<__half>)<<<kBlocks, kThreads>>>(
          expected + field.offset, output.start + field.offset, output.bytes / output.stride, output.stride, findsScale,
          tally);
  }
  const std::shared_ptr<char> floats = copyOf(isFloat.data(), isFloat.size());
  compareBytes<<<kBlocks, kThreads>>>(expected, output.start, output.bytes, output.stride, floats.get(), tally);
  require(cudaMemcpy(&result, tally, sizeof(result), cudaMemcpyDefault));
  return result.differs == 0;
}

inline bool agree(Kernel &first, Kernel &second) {
  first.reset();
  first.launch();
  const std::vector<Output> expected = first.outputs();
  std::vector<std::shared_ptr<char>> copies;
  for (const Output &output : expected)
    copies.push_back(copyOf(output.start, output.bytes));
  second.reset();
  second.launch();
  const std::vector<Output> found = second.outputs();
  bool isSame = found.size() == expected.size();
  for (size_t index = 0; isSame && index < found.size(); ++index)
    isSame = found[index].bytes == expected[index].bytes && holdsTheSame(copies[index].get(), found[index]);
  return isSame;
}

} // namespace warplint

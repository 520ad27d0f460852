// Analysed in full with no PyTorch installed; at::numeric_limits belongs in the stand-in.
#include <ATen/ATen.h>
#include <ATen/cuda/NumericLimits.cuh>

template <typename T> __global__ void column_peak(const T *x, T *peak, int rows, int columns) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  T top = -at::numeric_limits<T>::max();
  for (int r = 0; r < rows; ++r) top = max(top, x[r * columns + c]); // expect-none
  peak[c] = top;
}

void run(const float *x, float *peak, int rows, int columns) { column_peak<<<columns / 256, 256>>>(x, peak, rows, columns); }

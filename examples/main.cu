// Runs the kernels of matvec.cu a hundred times, and checks what they give.
#include <cstdio>
#include <vector>

void run(float *y, float *transposed, const float *a, const float *x, int n);

static float *onDevice(const std::vector<float> &values) {
  float *copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(float));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  return copy;
}

int main() {
  constexpr int n = 8192;
  std::vector<float> a(n * n), x(n, 2), y(n), transposed(n * n);
  for (int i = 0; i < n * n; ++i)
    a[i] = i / n % 7;
  float *const deviceA = onDevice(a), *const deviceX = onDevice(x);
  float *const deviceY = onDevice(y), *const deviceTransposed = onDevice(transposed);
  for (int round = 0; round < 100; ++round)
    run(deviceY, deviceTransposed, deviceA, deviceX, n);
  cudaMemcpy(y.data(), deviceY, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(transposed.data(), deviceTransposed, n * n * sizeof(float), cudaMemcpyDeviceToHost);

  int wrong = 0;
  for (int row = 0; row < n; ++row)
    wrong += y[row] != 2 * n * (row % 7) || transposed[5 * n + row] != row % 7;
  std::printf("%d rows are wrong\n", wrong);
  return wrong != 0;
}

// RUN: %lint --checks redundant-access | FileCheck %s --implicit-check-not=warning
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void accumulates(const float *x, const float *weight, float *y, int taps) {
  for (int k = 0; k < taps; ++k)
    // CHECK: finding [[@LINE+1]]: warning: this element of `y` is stored again in each pass{{.*}} (alias)
    y[I] += weight[k] * x[I + k];
}

__global__ void keepsState(float *state, int n, int steps) {
  for (int t = 0; t < steps; ++t)
    for (int k = 0; k < 8; ++k)
      // CHECK: finding [[@LINE+1]]: warning: a thread loads and stores the same 8 elements of `state`{{.*}} (state)
      state[k * n + I] = state[k * n + I] * 0.5f + t;
}

__global__ void restricted(const float *__restrict__ x, float *__restrict__ y, int taps) {
  for (int k = 0; k < taps; ++k)
    y[I] += x[I + k];
}

// Other threads see each pass's value.
__global__ void published(float *x, int steps) {
  for (int t = 0; t < steps; ++t) {
    x[I] += x[I ^ 1];
    __syncthreads();
  }
}
__global__ void polled(volatile float *x, const float *y, int steps) {
  for (int t = 0; t < steps; ++t)
    x[I] += y[t];
}

// Too many for registers.
__global__ void large(float *state, int n, int steps) {
  for (int t = 0; t < steps; ++t)
    for (int k = 0; k < 1000; ++k)
      state[k * n + I] *= 0.5f;
}

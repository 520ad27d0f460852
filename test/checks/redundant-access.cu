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

__global__ void stepsBySum(float *y, int n) {
  for (int i = I; i < n; i += gridDim.x + blockDim.x)
    // CHECK: finding [[@LINE+1]]: warning: each element of `y` is computed and stored by about 2{{..}} blocks (overlap)
    y[i] = i;
}
__global__ void stepsByBlock(float *y, int n) {
  for (int i = I; i < n; i += blockDim.x)
    // CHECK: finding [[@LINE+1]]: warning: each element of `y`{{.*}} (overlap)
    y[i] = i;
}
__global__ void ignoresBlock(float *y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    // CHECK: finding [[@LINE+1]]: warning: each element of `y` is computed and stored by about 4096 blocks (overlap)
    y[i] = i;
}
__global__ void stepsByGrid(float *y, int n) {
  for (int i = I; i < n; i += gridDim.x * blockDim.x)
    y[i] = i;
}
__global__ void leavesItToOneBlock(float *y, int n, const int *chosen) {
  if (blockIdx.x == *chosen)
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      y[i] = i;
  if (blockIdx.x == 0)
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      y[n + i] = i;
}
void launch(float *y, int n, const int *chosen) {
  stepsBySum<<<4096, 256>>>(y, 1 << 22);
  stepsByBlock<<<(n + 255) / 256, 256>>>(y, n);
  ignoresBlock<<<4096, 256>>>(y, 1 << 22);
  stepsByGrid<<<4096, 256>>>(y, 1 << 22);
  leavesItToOneBlock<<<4096, 256>>>(y, 1 << 22, chosen);
}

// RUN: %lint --checks integer-division | FileCheck %s --implicit-check-not=warning
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void coordinates(const float *x, float *y, int a, int b, int c, int d) {
  const int i = I;
  // CHECK: finding [[@LINE+1]]: warning: each thread divides by `a`{{.*}} (divisor)
  const int p = i % a, q = i / a % b, r = i / a / b % c, s = i / a / b / c % d;
  y[i] = x[p + q + r + s];
}

// The compiler makes multipliers of these itself.
__global__ void constants(const float *x, float *y) {
  const int i = I;
  y[i] = x[i % 96 + i / 96 % 24 + i / 96 / 24 % 1500];
}

// The host has no divisor to prepare.
__global__ void byData(const int *x, int *y) { y[I] = 1000003 / x[I] / x[I + 1] / x[I + 2] / x[I + 3] % x[I + 4]; }

// One division hides behind the row that follows it.
__global__ void once(const float *x, float *y, int width) {
  float sum = 0;
  for (int k = 0; k < 64; ++k)
    sum += x[(k << 24) + I];
  y[I] = sum + I / width;
}

void run(const float *x, float *y, int *z) {
  coordinates<<<1 << 16, 256>>>(x, y, 96, 24, 1500, 8);
  constants<<<1 << 16, 256>>>(x, y);
  byData<<<1 << 16, 256>>>(z, z);
  once<<<1 << 16, 256>>>(x, y, 96);
}

// RUN: %lint --checks costly-math | FileCheck %s --implicit-check-not=finding
#define I (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its exponent `3` is known (power)
__global__ void cube(double *x) { x[I] = pow(x[I], 3); }

// CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its exponent `-1.5` is known (power)
__global__ void root(double *x) { x[I] = pow(x[I], -1.5); }

// CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its base `10.{{0?}}` is the same for the whole launch (power)
__global__ void decibels(double *x) { x[I] = pow(10.0, x[I]); }

// CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its exponent `order` is known (power)
__global__ void given(double *x, double order) { x[I] = pow(x[I], order); }
void run(double *x) { given<<<1 << 16, 256>>>(x, 2); }

__global__ void gamma(double *x) { x[I] = pow(x[I], 2.2); }
__global__ void open(double *x, int order) { x[I] = pow(x[I], order); }
__global__ void fast(float *x) { x[I] = __powf(x[I], 2.f); }
// CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its base `base` is the same for the whole launch (power)
__global__ void passed(double *x, double base) { x[I] = pow(base, x[I]); }
__global__ void series(double *x) {
  for (int k = 0; k < 8; ++k)
    // CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its exponent `k` counts the passes of a loop (power)
    x[I] += pow(x[I], k);
}

template <typename Real>
__device__ Real relaxed(Real v, Real mass) {
  for (int k = 0; k < 32; ++k)
    // CHECK-DAG: finding [[@LINE+1]]: warning: {{.*}} its divisor `mass` is the same for the whole launch (divisor)
    v = v / mass + 1;
  return v;
}
__global__ void divides(double *x, double mass) { x[I] = relaxed(x[I], mass); }
__global__ void dividesByData(double *x, const double *mass) {
  for (int k = 0; k < 32; ++k)
    x[I] = x[I] / (mass[I] + x[I]) + x[I] / 4;
}
__global__ void streams(double *x, double mass) { x[I] /= mass; }
__global__ void waits(int *rounds, double seconds) {
  for (const long long start = clock64(); (clock64() - start) / 1e9 < seconds;)
    ++*rounds;
}

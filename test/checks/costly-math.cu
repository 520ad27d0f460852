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

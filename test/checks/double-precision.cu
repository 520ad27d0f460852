// RUN: %lint --checks double-precision | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks double-precision --arch sm_86 | FileCheck %s --check-prefix=CONSUMER
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void iterated(float *x) {
  float value = x[I];
  for (int step = 0; step < 64; ++step)
    // CHECK: finding [[@LINE+1]]: warning: `0.3` is a double, so this float arithmetic runs in FP64, which sm_90 does at 1/2
    value = 0.3 * value + 0.1;
  x[I] = value;
}

// CONSUMER: finding [[@LINE+2]]: {{.*}} sm_86 does at 1/64
// CHECK: finding [[@LINE+1]]: note: `0.1` is a double
__global__ void streamed(float *x) { x[I] *= 0.1; }

// CHECK: finding [[@LINE+1]]: {{.*}} `-0.5` is a double
__global__ void called(float *x) { x[I] = exp(-0.5 * x[I]); }

// CHECK: finding [[@LINE+1]]: {{.*}} `M_PI` is a double
__global__ void named(float *x) { x[I] = x[I] * M_PI; }

__global__ void narrowed(float *x) { x[I] = x[I] * 0.5; }
__global__ void compared(float *x) { x[I] = x[I] > 0.0 ? 1.0 : 2.0; }
__global__ void folded(float *x) { x[I] *= (float)(1.0 / 3.0); }
__global__ void suffixed(float *x) { x[I] = 0.3f * x[I] + 0.1f; }
__global__ void wide(double *x) { x[I] = 0.3 * x[I] + 0.1; }
__global__ void widened(float *x) { x[I] = 0.3 * (double)x[I] + 0.1; }
__global__ void summed(float *x, double total) { x[I] = total + 0.3 * x[I]; }
__global__ void kept(const float *x, double *y) { y[I] = 0.3 * x[I]; }
float onHost(float x) { return 0.3 * x + 0.1; }

// RUN: %lint --checks divergent-loop | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks divergent-loop --cuda-path none | FileCheck %s --implicit-check-not=finding
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void by_lane(float *x) {
  float v = x[ID];
  // CHECK: finding [[@LINE+1]]: warning: the lanes of a warp differ by up to 620 trips in this loop{{.*}} (thread-index)
  for (int k = 0; k < 10 + threadIdx.x % 32 * 20; ++k)
    v = v * v + 0.1f;
  x[ID] = v;
}

__global__ void loaded_counts(float *x, const int *count) {
  float v = x[ID];
  const int rounds = count[ID];
  // CHECK: finding [[@LINE+1]]: warning: each lane leaves this loop when its own data says so{{.*}} (data)
  for (int k = 0; k < rounds; ++k)
    v = sinf(v) + cosf(v);
  x[ID] = v;
}

__global__ void converges(float *x) {
  float v = x[ID];
  // CHECK: finding [[@LINE+1]]: note: each lane leaves
  while (v > 1e-3f)
    v = sinf(v) / 2;
  x[ID] = v;
}

__global__ void breaks(float *x) {
  float v = x[ID];
  for (int k = 0; k < 100; ++k) {
    // CHECK: finding [[@LINE+1]]: note: each lane leaves
    if (v > 4)
      break;
    v = v * v + 0.1f;
  }
  x[ID] = v;
}

// All lanes make the same number of trips, or nearly.

__global__ void even(float *x, const int *start, int n) {
  float v = x[ID];
  for (int k = 0; k < n; ++k)
    v = sinf(v);
  for (int i = ID; i < n; i += gridDim.x * blockDim.x)
    v = sinf(v);
  for (int i = threadIdx.x; i < 264; i += blockDim.x)
    v = sinf(v);
  for (int k = threadIdx.x; k < threadIdx.x + 100; ++k)
    v = sinf(v);
  for (int k = 0; k < threadIdx.x / 32 * 50; ++k)
    v = sinf(v);
  for (int k = start[ID / 32] + threadIdx.x % 32; k < start[ID / 32 + 1]; k += 32)
    v = sinf(v);
  const int first = start[ID];
  for (int k = first; k < first + 50; ++k)
    v = sinf(v);
  x[ID] = v;
}

__global__ void long_triangle(float *x) {
  float v = 0;
  for (int k = threadIdx.x; k < 8192; ++k)
    v = sinf(v + x[k]);
  x[ID] = v;
}

__global__ void counts_its_own_trips(float *x, int n) {
  int count = 0;
  for (int k = 0; k < 4; ++k)
    if (x[k * n + ID] > 0)
      count += 50;
  float value = 1;
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (data)
  for (int k = 0; k < count; ++k)
#pragma unroll
    for (int step = 0; step < 64; ++step)
      value = value * value + 1;
  x[ID] = value;
}

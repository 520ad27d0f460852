// RUN: %lint --checks local-memory | FileCheck %s --implicit-check-not=finding
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define FILL(size)               \
  float held[size];              \
  for (int k = 0; k < size; ++k) \
  held[k] = x[I] * k

__device__ float pick(const float *from, int index) {
  // CHECK: finding [[@LINE+1]]: warning: this subscript is not known at compile time, so the 256 bytes of `held` live in local memory
  return from[index];
}
__global__ void throughHelper(float *x, const int *at) {
  FILL(64);
  x[I] = pick(held, at[I]);
}

__global__ void byThread(float *x) {
  FILL(16);
  // CHECK: finding [[@LINE+1]]: note: {{.*}} 64 bytes of `held` are searched
  x[I] = held[threadIdx.x % 16];
}
__global__ void runTimeBound(float *x, int n) {
  FILL(16);
  for (int k = 0; k < n % 16 + 4; ++k)
    // CHECK: finding [[@LINE+1]]: warning: {{.*}} 64 bytes of `held`
    x[I] += held[k];
}
__global__ void tooLargeForRegisters(float *x, int n) {
  FILL(256);
  // CHECK: finding [[@LINE+1]]: note: {{.*}} 1024 bytes of `held`
  x[I] = held[n % 256];
}

__global__ void unrolled(float *x) {
  FILL(16);
  for (int k = 0; k < 16; ++k)
    x[I] += held[15 - k];
}
__global__ void inLongLoop(float *x, int n) {
  FILL(8);
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < 8; ++k)
      held[k] += x[i];
  x[I] = held[3];
}
__global__ void guarded(float *x, int n) {
  FILL(8);
  for (int k = 0; k < 8 && k < n; ++k)
    x[I] += held[k];
}
__global__ void selected(float *x, int n) {
  FILL(8);
  for (int k = 0; k < 8; ++k)
    if (k == n)
      x[I] = held[k];
}
__global__ void table(float *x, int n) {
  const float weights[4] = {1, 2, 4, 8};
  x[I] = weights[n % 4];
}
__global__ void narrowTable(float *x, const int *at) {
  const char digits[] = "0123456789abcdef";
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} each thread fills its own copy of the table `digits`, 17 bytes
  x[I] = digits[at[I] % 16];
}
__global__ void staticTable(float *x, const int *at) {
  static const char digits[] = "0123456789abcdef";
  x[I] = digits[at[I] % 16];
}
__global__ void computedTable(float *x) {
  float squares[32];
  for (int k = 0; k < 32; ++k)
    squares[k] = k * k;
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} the table `squares`, 128 bytes
  x[I] = squares[int(atan2f(threadIdx.x, blockIdx.x) * 10)];
}
__global__ void writtenThroughPointer(float *x, const int *at) {
  float counts[64] = {};
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} 256 bytes of `counts` live in local memory
  float *slot = counts + at[I] % 64;
  *slot += x[I];
  x[I] = counts[at[I + 1] % 64];
}
__global__ void doubles(double *x, const int *at) {
  const double corners[4] = {x[I], x[I] * 2, x[I] * 3, 1};
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} 32 bytes of `corners` live in local memory
  x[I] = corners[at[I] % 4];
}
__global__ void shared(float *x) {
  __shared__ float tile[256];
  x[I] = tile[threadIdx.x];
}
struct Shape {
  int sizes[4];
};
__global__ void parameter(float *x, Shape shape, int axis) { x[I] = shape.sizes[axis % 4]; }

__global__ void list_of_the_positive(float *y, const float *x, int n) {
  float kept[32];
  int count = 0;
  for (int k = 0; k < 32; ++k)
    if (const float value = x[k * n + I]; value > 0)
      // CHECK: finding [[@LINE+1]]: note: {{.*}} `kept` live in local memory
      kept[count++] = value;
  for (int k = 0; k < count; ++k)
    y[k * n + I] = kept[count - 1 - k];
}

// The head of a ring is a number in each pass, but the compiler cannot unroll a loop of unknown length.
template <int Step>
__device__ void filter(float *y, const float *x, int frames) {
  float ring[32] = {};
  int head = 0;
  for (int t = 0; t < frames; ++t, head = (head + Step) % 32) {
    // CHECK: finding [[@LINE+1]]: warning: {{.*}} 128 bytes of `ring` live in local memory
    ring[head] = x[t * 65536 + I];
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 32; ++k)
      sum = sum / 2 + ring[(head + k) % 32];
    y[t * 65536 + I] = sum;
  }
}
__global__ void turningRing(float *y, const float *x, int frames) { filter<1>(y, x, frames); }
__global__ void standingRing(float *y, const float *x, int frames) { filter<0>(y, x, frames); }

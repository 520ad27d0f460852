// RUN: %lint --checks serial-work | FileCheck %s --implicit-check-not=warning
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void rows(const float *x, float *sums, int width) {
  float sum = 0;
  // CHECK: finding [[@LINE+1]]: warning: only 512 threads run this loop of 65536 trips{{.*}} (few-threads)
  for (int c = 0; c < width; ++c)
    sum += x[I * width + c];
  sums[I] = sum;
}

__global__ void statistics(const float *x, float *out, int width) {
  if (threadIdx.x != 0)
    return;
  float mean = 0, spread = 0;
  // CHECK: finding [[@LINE+1]]: warning: one thread runs this loop while the rest of the block idles (idle-threads) also [[@LINE+3]]
  for (int c = 0; c < width; ++c)
    mean += x[blockIdx.x * width + c];
  for (int c = 0; c < width; ++c)
    spread += fabsf(x[blockIdx.x * width + c] - mean);
  out[blockIdx.x] = spread;
}

__global__ void scan(const int *counts, int *starts, int n) {
  int total = 0;
  // CHECK: finding [[@LINE+1]]: warning: only one thread runs this loop of 100000 trips
  for (int i = 0; i < n; ++i)
    starts[i] = total += counts[i];
}

__global__ void paths(const double *__restrict__ noise, double *__restrict__ prices, int steps, int n) {
  double price = 1;
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} each pass waits for its own loads (waiting-loads)
  for (int t = 0; t < steps; ++t)
    prices[t * n + I] = price = price * exp(noise[t * n + I]);
}

// No thread can take over a pass of a recurrence that loads nothing.
__global__ void iterate(float *x) {
  float v = x[I];
  for (int k = 0; k < 100000; ++k)
    v = v * v + 0.25f;
  x[I] = v;
}

__global__ void columns(const float *x, float *sums, int height, int width) {
  float sum = 0;
  for (int r = 0; r < height; ++r)
    sum += x[size_t(r) * width + I];
  sums[I] = sum;
}

__global__ void finish(const float *parts, float *total) {
  for (int i = 0; i < 64; ++i)
    *total += parts[i];
}

// Threads that data keeps from the loop have items of their own.
__global__ void flagged(const int *kinds, const float *x, float *sums, int width) {
  sums[I] = threadIdx.x % 2 == 0 ? x[I] : 0;
  if (kinds[I] != 3 || kinds[I + width] != 4 || kinds[I + 2 * width] != 5)
    return;
  float sum = 0;
  for (int c = 0; c < width; ++c)
    sum += x[size_t(c) * width + I];
  sums[I] = sum;
}

void run(float *x, double *d, int *counts, int n) {
  rows<<<4, 128>>>(x, x, 65536);
  statistics<<<n, 256>>>(x, x, n);
  scan<<<1, 1>>>(counts, counts, 100000);
  paths<<<128, 256>>>(d, d, 200, 32768);
  iterate<<<4, 128>>>(x);
  columns<<<2048, 256>>>(x, x, 1024, 1 << 19);
  columns<<<n, 256>>>(x, x, 1024, n * 256);
  finish<<<1, 1>>>(x, x);
  flagged<<<n, 256>>>(counts, x, x, n);
}

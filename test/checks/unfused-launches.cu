// RUN: %lint --checks unfused-launches | FileCheck %s --implicit-check-not=finding
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void twice(const float *in, float *out) { out[I] = 2 * in[I]; }
__global__ void smooth(const float *in, float *out) { out[I] = in[I] + in[I + 1]; }
__global__ void ownRow(float *x, int row) { x[row * 512 + I] *= 2; }
__global__ void fromRowAbove(float *x, int row) { x[row * 512 + I] += x[(row - 1) * 512 + I]; }
void save(const float *);

void joined(float *x, float *y) {
  float *between;
  cudaMalloc(&between, 1 << 28);
  twice<<<1 << 18, 256>>>(x, between);
  // CHECK: finding [[@LINE+1]]: warning: each thread reads the element of `between`{{.*}} (temporary)
  twice<<<1 << 18, 256>>>(between, y);
  cudaFree(between);
}

void rows(float *x, float *y, int height) {
  for (int r = 0; r < height; ++r) {
    float *row = y + r * 512;
    // CHECK: finding [[@LINE+1]]: warning: each round launches 2 blocks for a row of its own{{.*}} (launch-per-row)
    twice<<<2, 256>>>(x + r * 512, row);
  }
  for (int r = 0; r < height; ++r)
    // CHECK: finding [[@LINE+1]]: warning: each round launches
    ownRow<<<2, 256>>>(x, r);
  for (int r = 1; r < height; ++r)
    fromRowAbove<<<2, 256>>>(x, r);
}

void quiet(float *x, float *y, int height) {
  float *neighbours, *kept;
  cudaMalloc(&neighbours, 1 << 28);
  cudaMalloc(&kept, 1 << 28);
  twice<<<1 << 18, 256>>>(x, neighbours);
  smooth<<<1 << 18, 256>>>(neighbours, y);
  twice<<<1 << 18, 256>>>(x, kept);
  twice<<<1 << 18, 256>>>(kept, y);
  save(kept);
  for (int r = 1; r < height; ++r)
    twice<<<2, 256>>>(x + (r - 1) * 512, x + r * 512);
  for (int r = 0; r < height; ++r)
    twice<<<2, 256>>>(x + r * 512, y);
}

struct Weights {
  float *values;
};
__global__ void decay(Weights weights) { weights.values[I] *= 0.5F; }
void decayEach(const Weights (&all)[400], Weights one) {
  for (const Weights &weights : all)
    // CHECK: finding [[@LINE+1]]: warning: each round launches 4 blocks for a row of its own
    decay<<<4, 256>>>(weights);
  for ([[maybe_unused]] const Weights &weights : all)
    decay<<<4, 256>>>(one);
}

__global__ void nextCell(const float *now, float *next, int cell) { next[cell * 512 + I] = now[cell * 512 + I] + 1; }
void takeTurns(float *now, float *next, int cells) {
  for (int cell = 0; cell < cells; ++cell) {
    nextCell<<<2, 256>>>(now, next, cell);
    float *last = now;
    now = next;
    next = last;
  }
  // Its step leaves it two rounds.
  for (int row = 0; row < 512; row += 256)
    ownRow<<<2, 256>>>(now, row);
}

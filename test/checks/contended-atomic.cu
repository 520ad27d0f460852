// RUN: %lint --checks contended-atomic | FileCheck %s --implicit-check-not=warning
#define I (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK: finding [[@LINE+1]]: warning: 32 lanes of a warp update the same address of `total`{{.*}} (same-address)
__global__ void sum(const float *x, float *total) { atomicAdd(total, x[I]); }

// CHECK: finding [[@LINE+1]]: warning: every warp updates the same {{.*}} bytes of `bins`
__global__ void histogram(const unsigned char *x, int *bins) { atomicAdd(&bins[x[I]], 1); }

__global__ void inShared(const float *x, float *out) {
  __shared__ float total;
  // CHECK: finding [[@LINE+1]]: warning: 32 lanes of a warp update the same address of `total`
  atomicAdd(&total, x[I]);
  __syncthreads();
  out[blockIdx.x] = total;
}

// The compiler sums a warp's integers, and only data says how often this happens.
__global__ void count(const float *x, int *found) {
  if (x[I] > 0)
    // CHECK: finding [[@LINE+1]]: note: warp after warp updates the same address of `found`
    atomicAdd(found, 1);
}

__global__ void own(const float *x, float *y) { atomicAdd(&y[I], x[I]); }
__global__ void scatter(const int *to, float *y) { atomicAdd(&y[to[I]], 1.f); }
__global__ void once(const float *x, float *total) {
  if (threadIdx.x == 0)
    // CHECK: finding [[@LINE+1]]: warning: each of 65536 blocks updates the same address of `total`
    atomicAdd(total, x[blockIdx.x]);
}
__global__ void onceAfterWork(const float *x, float *total) {
  float sum = 0;
  for (int k = 0; k < 64; ++k)
    sum += x[I + k * gridDim.x * blockDim.x];
  for (int offset = 16; offset > 0; offset /= 2)
    sum += __shfl_xor_sync(~0U, sum, offset);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}
__global__ void small(const float *x, float *total) { atomicAdd(total, x[I]); }

void run(float *x, unsigned char *bytes, int *ints) {
  sum<<<65536, 256>>>(x, x);
  histogram<<<65536, 256>>>(bytes, ints);
  inShared<<<65536, 256>>>(x, x);
  count<<<65536, 256>>>(x, ints);
  own<<<65536, 256>>>(x, x);
  scatter<<<65536, 256>>>(ints, x);
  once<<<65536, 256>>>(x, x);
  onceAfterWork<<<65536, 32>>>(x, x);
  small<<<2, 128>>>(x, x);
}

__global__ void clamped_by_data(float *image, const float *places, int width) {
  const float place = places[I] * sqrtf(width);
  int at = -1;
  if (place >= 0)
    at = place;
  atomicAdd(&image[blockIdx.x * width + at], 1.0f);
}

// Every other warp comes to the same addresses.
// CHECK: finding [[@LINE+3]]: warning: warp after warp updates the same address of `sums`
__global__ void byColumn(const float *x, float *sums, size_t n) {
  for (size_t at = I; at < n; at += gridDim.x * blockDim.x)
    atomicAdd(&sums[at % 64], x[at]);
}
void runByColumn(float *x, size_t rows, size_t heads) { byColumn<<<1024, 256>>>(x, x, rows * heads * 64); }

__global__ void fewGroups(const float *energy, float *flux, float top) {
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} `flux`
  atomicAdd(&flux[min(static_cast<int>(energy[I] / top), 3)], energy[I]);
}
void tallyGroups(const float *energy, float *flux, float top) { fewGroups<<<1 << 16, 256>>>(energy, flux, top); }

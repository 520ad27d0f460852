// A note at most, and no edit. Nothing can launch the static kernel; the one that runs is already fine.
static __global__ void old_plane_total(const float *x, float *total, int planes, int area) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= planes) return;
  float sum = 0.f;
  for (int k = 0; k < area; ++k) sum += x[p * area + k]; // expect-none
  total[p] = sum;
}

static __global__ void plane_total(const float *x, float *total, int area) {
  float sum = 0.f;
  for (int k = threadIdx.x; k < area; k += blockDim.x) sum += x[blockIdx.x * area + k];
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
  if (threadIdx.x % 32 == 0) atomicAdd(&total[blockIdx.x], sum);
}

void run(const float *x, float *total, int planes, int area) { plane_total<<<planes, 256>>>(x, total, area); }

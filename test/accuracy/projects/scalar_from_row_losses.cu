// A note at most. One block folds one float a row, after a pass that read a whole row for each; it is no 50x gain.
__global__ void row_cost(const float *score, float *cost, long classes) {
  float sum = 0.f;
  for (long c = threadIdx.x; c < classes; c += 256) sum += __expf(score[blockIdx.x * classes + c]);
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
  if (threadIdx.x % 32 == 0) atomicAdd(&cost[blockIdx.x], sum);
}

__global__ void mean_cost(const float *cost, float *mean, long rows) {
  __shared__ float part[8];
  float sum = 0.f;
  for (long r = threadIdx.x; r < rows; r += 256) sum += cost[r];
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) *mean = (part[0] + part[1] + part[2] + part[3] + part[4] + part[5] + part[6] + part[7]) / rows;
}

void first_step(const float *score, float *cost, long rows, long classes) { row_cost<<<rows, 256>>>(score, cost, classes); }

void last_step(const float *cost, float *mean, long rows) {
  mean_cost<<<1, 256>>>(cost, mean, rows); // expect-none
}

// Analyse it, as nvcc accepts an extern shared array with bounds, and report the 32-way conflict.
__global__ void shuffle_own_row(const float *in, const int *order, float *out, int rounds) {
  extern __shared__ float rows[32][32];
  for (int c = 0; c < 32; ++c) rows[c][threadIdx.x] = in[(blockIdx.x * 32 + c) * 32 + threadIdx.x];
  __syncthreads();
  float sum = 0.f;
  for (int r = 0; r < rounds; ++r) sum += rows[threadIdx.x][order[r] & 31]; // expect: bank-conflict
  out[blockIdx.x * 32 + threadIdx.x] = sum;
}

void run(const float *in, const int *order, float *out) { shuffle_own_row<<<8192, 32, 4096>>>(in, order, out, 4096); }

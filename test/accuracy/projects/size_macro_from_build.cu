// Assume a size for SPAN, which the build defines, and say so; at least advise -DSPAN, not a folder for ATen.
#include <ATen/ATen.h>

__global__ void span_total(const float *x, float *total) {
  __shared__ float stage[SPAN];
  float sum = 0.f;
  for (int k = 0; k < SPAN; ++k) sum += x[(blockIdx.x * SPAN + threadIdx.x) * 1024 + k]; // expect: uncoalesced-access
  stage[threadIdx.x] = sum;
  __syncthreads();
  total[blockIdx.x * SPAN + threadIdx.x] = stage[SPAN - 1 - threadIdx.x];
}

void run(const float *x, float *total, int groups) { span_total<<<groups, SPAN>>>(x, total); }

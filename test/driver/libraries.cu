// The toolkit's template libraries parse on top of the device headers that warplint ships.
// REQUIRES: toolkit
// RUN: %lint | FileCheck %s --implicit-check-not=finding
#include <cub/cub.cuh>
#include <cuda/pipeline>
#include <curand_kernel.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>

__global__ void with_cub(float *out, const float *in) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} 256 bytes apart
  out[blockIdx.x] = Reduce(storage).Sum(in[(blockIdx.x * 256 + threadIdx.x) * 64]);
}

__global__ void with_curand(thrust::complex<float> *out) {
  curandState state;
  curand_init(1, threadIdx.x, 0, &state);
  out[threadIdx.x] += thrust::complex<float>(curand_uniform(&state), 0);
}

void run(const float *in) {
  thrust::device_vector<float> out(4096);
  with_cub<<<4096, 256>>>(thrust::raw_pointer_cast(out.data()), in);
}

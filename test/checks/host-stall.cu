// RUN: %lint --checks host-stall | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks host-stall --cuda-path none | FileCheck %s --implicit-check-not=finding
#include <chrono>
#include <cstdio>
#include <cstdlib>
#define CHECKED(call)          \
  do {                         \
    if ((call) != cudaSuccess) \
      std::abort();            \
  } while (0)

__global__ void step(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
static void advance(float *x) { step<<<64, 256>>>(x); }
void exchange(float *x);

void stalls(float *x, int rounds, int blocks) {
  for (int r = 0; r < rounds; ++r) {
    advance(x);
    // CHECK: finding [[@LINE+1]]: warning: the host waits for the device in every round{{.*}} (synchronisation)
    CHECKED(cudaDeviceSynchronize());
    if (r % 1000 == 0)
      exchange(x);
  }
  for (float change = 1; change > 0.1f;) {
    step<<<64, 256>>>(x);
    // CHECK: finding [[@LINE+1]]: warning: the host waits for a small copy{{.*}} (small-copy)
    cudaMemcpy(&change, x, sizeof(change), cudaMemcpyDeviceToHost);
  }
  for (float change = 1; change > 0.1f;) {
    step<<<64, 256>>>(x);
    cudaMemcpyAsync(&change, x, sizeof(change), cudaMemcpyDeviceToHost, nullptr);
    // CHECK: finding [[@LINE+1]]: warning: the host waits for a small copy
    cudaStreamSynchronize(nullptr);
  }
  for (int r = 0; r < rounds; ++r) {
    float *scratch;
    // CHECK: finding [[@LINE+1]]: warning: device memory is allocated and freed{{.*}} (allocation)
    cudaMalloc(&scratch, 1 << 20);
    step<<<64, 256>>>(scratch);
    cudaFree(scratch);
  }
  for (int r = 0; r < rounds; ++r) {
    step<<<blocks, 256>>>(x);
    // CHECK: finding [[@LINE+1]]: note: the host waits
    cudaDeviceSynchronize();
  }
}

void quiet(float *x, int rounds, cudaStream_t a, cudaStream_t b) {
  for (int r = 0; r < rounds; ++r) {
    const auto start = std::chrono::steady_clock::now();
    step<<<64, 256>>>(x);
    cudaDeviceSynchronize();
  }
  for (int r = 0; r < rounds; ++r) {
    step<<<1 << 20, 256>>>(x);
    cudaDeviceSynchronize();
  }
  for (int r = 0; r < 3; ++r) {
    step<<<64, 256>>>(x);
    cudaDeviceSynchronize();
  }
  for (int r = 0; r < rounds; ++r) {
    step<<<64, 256>>>(x);
    cudaDeviceSynchronize();
    std::printf("%f\n", x[0]);
  }
  for (int r = 0; r < rounds; ++r) {
    step<<<64, 256>>>(x);
    cudaDeviceSynchronize();
    exchange(x);
  }
  for (int r = 0; r < rounds; ++r) {
    step<<<64, 256, 0, a>>>(x);
    cudaStreamSynchronize(a);
    step<<<64, 256, 0, b>>>(x);
  }
}

static void warmUp(float *x, int rounds) {
  for (int r = 0; r < rounds; ++r) {
    step<<<64, 256>>>(x);
    cudaDeviceSynchronize();
  }
}
static void settle(float *x, int rounds) {
  for (int r = 0; r < rounds; ++r) {
    step<<<64, 256>>>(x);
    // CHECK: finding [[@LINE+1]]: warning: the host waits for the device
    cudaDeviceSynchronize();
  }
}
void phases(float *x) {
  warmUp(x, 2);
  settle(x, 2);
  settle(x, 5000);
}

// A constant table in a device function is read at a subscript that data decides. nvcc 13.0 gives each thread a copy
// of it on the stack, unless it is static.
#include <cuda_runtime.h>

constexpr int kCodes = 1 << 24;

#define LEVELS                                                                                                  \
  {0.f, 1.f, 2.f, 3.f, 4.f, 6.f, 8.f, 10.f, 12.f, 16.f, 20.f, 24.f, 28.f, 32.f, 40.f, 48.f, 56.f, 64.f, 80.f, 96.f, \
   112.f, 128.f, 160.f, 192.f, 224.f, 256.f, 320.f, 384.f, 448.f, 512.f, 640.f, 768.f}

__global__ void decode_slow(const int *code, float *level) {
  const float levels[32] = LEVELS;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  level[i] = levels[code[i] & 31]; // expect: local-memory
}

__global__ void decode_fixed(const int *code, float *level) {
  static const float levels[32] = LEVELS;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  level[i] = levels[code[i] & 31]; // expect-none
}

// So short a table of words stays in registers.
__global__ void decode_short(const int *code, float *level) {
  const float levels[4] = {0.f, 1.f, 3.f, 7.f};
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  level[i] = levels[code[i] & 3]; // expect-none
}

void run_slow(const int *code, float *level) { decode_slow<<<kCodes / 256, 256>>>(code, level); }

void run_fixed(const int *code, float *level) { decode_fixed<<<kCodes / 256, 256>>>(code, level); }

void run_short(const int *code, float *level) { decode_short<<<kCodes / 256, 256>>>(code, level); }

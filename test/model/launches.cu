// RUN: %lint --checks uncoalesced-access | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks uncoalesced-access --cuda-path none | FileCheck %s --implicit-check-not=finding
// Each kernel is wasteful only under the block or the argument that its launch gives.
#include <algorithm>
#include <cassert>
#include <utility>

#define STRIDED(name) \
  __global__ void name(float *x, int stride) { x[threadIdx.x * stride] = 0; }

// CHECK: finding [[@LINE+1]]: {{.*}} 132 bytes apart
STRIDED(through_wrappers)
static void inner(float *x, int stride) { through_wrappers<<<64, 256>>>(x, stride + 1); }
static int twice(int n) { return n < 0 ? 0 : 2 * n; }
void outer(float *x) { inner(x, twice(16)); }

// CHECK: finding [[@LINE+1]]: {{.*}} 136 bytes apart
STRIDED(by_pointer_array)
void with_pointers(float *x) {
  int stride = 34;
  void *arguments[] = {&x, &stride};
  cudaLaunchKernel((void *)by_pointer_array, dim3(64), dim3(256), arguments, 0, nullptr);
}

// CHECK: finding [[@LINE+1]]: {{.*}} 140 bytes apart
STRIDED(by_config)
void with_config(float *x) {
  cudaLaunchConfig_t config{};
  config.gridDim = 64;
  config.blockDim = dim3(128);
  cudaLaunchKernelEx(&config, by_config, x, 35);
}

// CHECK: finding [[@LINE+1]]: {{.*}} 144 bytes apart
STRIDED(first_choice)
// CHECK: finding [[@LINE+1]]: {{.*}} 144 bytes apart
STRIDED(second_choice)
void with_function_pointer(float *x, bool which, int n) {
  auto kernel = first_choice;
  if (which)
    kernel = second_choice;
  kernel<<<64, std::min(n, 1024)>>>(x, 36);
}

// CHECK: finding [[@LINE+1]]: {{.*}} 148 bytes apart
STRIDED(asserted)
void with_assertion(float *x, int stride) {
  assert(stride == 37);
  asserted<<<64, 256>>>(x, stride);
}

template <typename Body>
__global__ void for_each(Body body) { body(threadIdx.x); }
void with_lambda(float *x) {
  int stride = 38;
  // CHECK: finding [[@LINE+1]]: {{.*}} 152 bytes apart
  for_each<<<64, 256>>>([=] __device__(int i) { x[i * stride] = 0; });
}

__global__ void along_y(float *x) {
  // CHECK: finding [[@LINE+1]]: {{.*}} 156 bytes apart
  x[threadIdx.y * 39 + threadIdx.x] = 0;
}
void with_fields(float *x) {
  dim3 block;
  block.y = 256;
  along_y<<<64, block>>>(x);
}

struct Shaped {
  int priority;
  cudaLaunchConfig_t config;
  explicit Shaped(const dim3 &block) {
    config = {};
    config.gridDim = 64;
    config.blockDim = block;
  }
};
template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, dim3 block, Arguments &&...arguments) {
  Shaped shaped(block);
  cudaLaunchKernelEx(&shaped.config, kernel, std::forward<Arguments>(arguments)...);
}
__global__ void forwarded(float *x, int stride) {
  // CHECK: finding [[@LINE+1]]: {{.*}} 160 bytes apart
  x[threadIdx.y * stride + threadIdx.x] = 0;
}
void with_constructor(float *x) { launch(forwarded, dim3(1, 256), x, 40); }

// Each of a wrapper's kernels gets the arguments of its own call.
template <typename Kernel>
void through(Kernel kernel, float *x, int stride) { kernel<<<64, 256>>>(x, stride); }
// CHECK: finding [[@LINE+1]]: {{.*}} 172 bytes apart
STRIDED(wrapped_wide)
STRIDED(wrapped_unit)
void with_wrapper(float *x) {
  through(wrapped_wide, x, 43);
  through(wrapped_unit, x, 1);
}

// These launches show no waste, or too little to tell.

STRIDED(unit)
STRIDED(reassigned)
STRIDED(in_a_loop)
STRIDED(either)
STRIDED(unreachable)
void read(int *);
static void guarded(float *x, int stride) {
  if (stride == 1)
    unreachable<<<64, 256>>>(x, stride);
}
void quiet(float *x, bool which) {
  unit<<<64, 256>>>(x, 1);
  int stride = 64;
  read(&stride);
  reassigned<<<64, 256>>>(x, stride);
  for (stride = 64; stride > 0; --stride)
    in_a_loop<<<64, 256>>>(x, stride);
  either<<<64, 256>>>(x, which ? 64 : 1);
  guarded(x, 64);
}

// RUN: %lint --checks uncoalesced-access | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks uncoalesced-access --cuda-path none | FileCheck %s --implicit-check-not=finding
// Each kernel computes a stride by another part of the language. The stride in the message shows that the model followed.
#include <array>
#include <cooperative_groups.h>
#include <utility>

namespace cg = cooperative_groups;

struct Base {
  int scale = 3;
};
struct View : Base {
  float *data;
  __device__ View(float *data) : data(data) { scale *= 11; }
  __device__ float &operator()(int i) const { return data[i * scale]; }
};

__global__ void accessor(float *x) {
  // CHECK: finding [[@LINE+1]]: {{.*}} 132 bytes apart
  View{x}(threadIdx.x) = 0;
}

__global__ void lambdas(float *x) {
  int stride = 17;
  auto twice = [&](auto factor) { stride *= factor; };
  twice(2);
  // CHECK: finding [[@LINE+1]]: {{.*}} 140 bytes apart
  [=, extra = 1] { x[threadIdx.x * (stride + extra)] = 0; }();
}

__device__ void split(int i, int n, int &low, int *high) {
  low = i % n;
  *high = i / n;
}

__global__ void references(float *x) {
  int low, high;
  split(threadIdx.x, 64, low, &high);
  // CHECK: finding [[@LINE+1]]: {{.*}} 144 bytes apart
  x[low * 36 + high] = 0;
}

constexpr int kStrides[] = {5, 37, 9};

__global__ void tables_and_ranges(float *x) {
  const std::array<int, 3> parts{10, 20, 7};
  int stride = 0;
  for (const int part : parts)
    stride += part;
  const auto [first, second] = std::pair{stride, kStrides[1]};
  // CHECK: finding [[@LINE+1]]: {{.*}} 296 bytes apart
  x[threadIdx.x * (first + second)] = 0;
}

__device__ int forty() { return 40; }
template <int (*Stride)()>
__global__ void pointer_to_function(float *x, int n) {
  static constexpr auto stride = Stride;
  for (int k = 0; k < n; ++k)
    x[k] = stride();
  // CHECK: finding [[@LINE+1]]: {{.*}} 160 bytes apart
  x[threadIdx.x * stride()] = 0;
}
template __global__ void pointer_to_function<forty>(float *, int);

__global__ void jumps(float *x) {
  int stride = 0;
  for (int k = 0;; ++k) {
    if (k == 1)
      continue;
    switch (k) {
    case 0: stride += 1; [[fallthrough]];
    case 2: stride += 20; break;
    default: goto done;
    }
  }
done:
  // CHECK: finding [[@LINE+1]]: {{.*}} 164 bytes apart
  x[threadIdx.x * stride] = 0;
}

__global__ void groups(float *x) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  // CHECK: finding [[@LINE+1]]: {{.*}} 168 bytes apart
  x[tile.thread_rank() * (tile.size() + tile.shfl(tile.thread_rank(), 10))] = 0;
}

__global__ void assembly(float *x) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  // CHECK: finding [[@LINE+1]]: {{.*}} 172 bytes apart
  __stcs(x + __umul24(lane, min(43, 50)), 0);
}

__global__ void other_arm(float *x, int mode, bool transposed) {
  if (mode == 7 && !transposed)
    // CHECK: finding [[@LINE+1]]: {{.*}} 176 bytes apart
    x[threadIdx.x * 44] = 0;
  switch (mode) {
  case 1: break;
  // CHECK: finding [[@LINE+1]]: {{.*}} 180 bytes apart
  case 2: x[threadIdx.x * 45] = 0;
  }
}

__global__ void uniform_data(float *x, const int *flags) {
  if (flags[blockIdx.x])
    x[threadIdx.x] = 0;
  else
    // CHECK: finding [[@LINE+1]]: {{.*}} 184 bytes apart
    x[threadIdx.x * 46] = 0;
}

template <typename T, int Items>
__global__ void never_instantiated(T *x) {
  x[threadIdx.x * Items] = 0;
  // CHECK: finding [[@LINE+1]]: {{.*}} 188 bytes apart
  x[threadIdx.x * 47] = 0;
}

// What a cut-short loop leaves behind is not understood, and neither is a division by an assumed magic number.
__global__ void not_followed(float *x, int n, uint3 magic) {
  int at = threadIdx.x;
  for (int k = 0; k < n; ++k)
    at += threadIdx.x;
  x[at] = 0;
  x[((__umulhi(threadIdx.x, magic.x) + threadIdx.x) >> magic.y) * 64] = 0;
}

__global__ void braced_list(float *x) {
  int stride = 0;
  for (const int part : {9, 40})
    stride += part;
  // CHECK: finding [[@LINE+1]]: {{.*}} 196 bytes apart
  x[threadIdx.x * stride] = 0;
}

// nvcc accepts both of these.
#define UNIT "bytes"
// clang-format off
const char *const kHeading = "stride in "UNIT;
// clang-format on
__global__ void shared_on_device(float *x) {
  __device__ __shared__ float tile[32];
  tile[threadIdx.x % 32] = 0;
  // CHECK: finding [[@LINE+1]]: {{.*}} 200 bytes apart
  x[threadIdx.x * 50] = tile[0];
}

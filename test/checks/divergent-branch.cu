// RUN: %lint --checks divergent-branch | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks divergent-branch --cuda-path none | FileCheck %s --implicit-check-not=finding
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float heavy(float x) {
  for (int k = 0; k < 200; ++k)
    x = x * x + 0.1f;
  return x;
}

__global__ void by_parity(float *x) {
  // CHECK: finding [[@LINE+1]]: warning: this splits a warp 2 ways and the arms run in turn{{.*}} (thread-index)
  if (threadIdx.x & 1)
    x[ID] = heavy(x[ID]);
  else
    x[ID] = -heavy(-x[ID]);
}

__global__ void by_switch(float *x, const int *kind) {
  // CHECK: finding [[@LINE+1]]: warning: where the data differs between lanes, this splits a warp 3 ways{{.*}} (data)
  switch (kind[ID]) {
  case 0: x[ID] = heavy(x[ID]); break;
  case 1: x[ID] = heavy(1 - x[ID]); break;
  default: x[ID] = heavy(2 * x[ID]);
  }
}

__global__ void by_conditional(float *x) {
  // CHECK: finding [[@LINE+1]]: warning: this splits a warp 2 ways
  x[ID] = ID % 3 == 0 ? heavy(x[ID]) : heavy(-x[ID]);
}

__global__ void chain(float *x) {
  // CHECK: finding [[@LINE+1]]: warning: this splits a warp 3 ways{{.*}} also [[@LINE+3]]
  if (ID % 3 == 0)
    x[ID] = heavy(x[ID]);
  else if (ID % 3 == 1)
    x[ID] = heavy(-x[ID]);
  else
    x[ID] = heavy(2 * x[ID]);
}

__global__ void early_return(float *x) {
  // CHECK: finding [[@LINE+1]]: warning: only 8 of a warp's 32 lanes get past this condition
  if (ID % 4 != 0)
    return;
  x[ID / 4] = heavy(x[ID / 4]);
}

__global__ void interleaved(float *x) {
  __shared__ float part[256];
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    // CHECK: finding [[@LINE+1]]: warning: {{.*}} (interleaved-guard)
    if (threadIdx.x % (2 * s) == 0)
      part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
}

__global__ void skips_padding(float *x, const int *slot) {
  // CHECK: finding [[@LINE+1]]: note: where the data differs
  if (slot[ID] < 0)
    return;
  x[ID] = heavy(x[ID]);
}

__global__ void rare_event(float *x, const float *age) {
  // CHECK: finding [[@LINE+1]]: note: where the data differs
  if (age[ID] > 1) {
    const float v = heavy(x[ID]);
    // CHECK: finding [[@LINE+1]]: note: where the data differs
    if (v > 2)
      x[ID] = heavy(v);
  }
}

// None of the rest is worth a word.

__global__ void quiet(float *x, const int *flags, int n, int mode) {
  __shared__ float part[256];
  if (ID >= n)
    return;
  float v = x[ID];
  if (threadIdx.x / 32 % 2 == 0)
    v = heavy(v);
  else
    v = heavy(-v);
  if (mode == 2)
    v = heavy(v);
  if (blockIdx.x & 1)
    v = heavy(v);
  if (flags[blockIdx.x] != 0)
    v = heavy(v);
  if (threadIdx.x % 32 == 0)
    v = heavy(v);
  if (threadIdx.x < 10)
    v = heavy(v);
  v = v > 0 ? v : 0.1f * v;
  if (threadIdx.x & 1)
    v = -v;
  for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
    if (threadIdx.x < s)
      part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
  x[ID] = v;
}

__global__ void narrow_matrix(float *x, int width) {
  if (threadIdx.x < width)
    x[threadIdx.y * width + threadIdx.x] = heavy(1);
}

void run(float *x) { narrow_matrix<<<64, dim3(32, 8)>>>(x, 20); }

__global__ void negative_marks_padding(float *x, const int *labels) {
  float value = x[ID];
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (data)
  if (labels[ID] >= 0)
    for (int k = 0; k < 1000; ++k)
      value = value * value + 1;
  x[ID] = value;
}

__device__ float decode(unsigned code) {
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} tree of 7 tests for each value (tree)
  switch (code) {
  case 0: return 0.0f;
  case 1: return 0.3f;
  case 2: return 0.7f;
  case 3: return 1.1f;
  case 4: return 1.9f;
  case 5: return 3.1f;
  case 6: return 5.3f;
  default: return 8.9f;
  }
}
__global__ void by_cases(float *x, const unsigned *codes) {
  const unsigned packed = codes[ID];
  float sum = 0;
  for (int k = 0; k < 10; ++k)
    sum += decode(packed >> 3 * k & 7);
  x[ID] = sum;
}

// The later tests end a loop, so only one is left, which is no tree.
__device__ int depth_of(int key, int depths, const unsigned *masks, const unsigned *leaves) {
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (data)
  if (key < 0)
    return -1;
  int node = 0;
  for (int depth = 0; depth < depths; ++depth) {
    const unsigned mask = masks[node];
    node = leaves[node] + __popc(mask & key);
    if (mask >> (key >> depth & 7) & 1) {
      if (depth == depths - 1)
        return node;
    } else {
      if (mask & 256)
        return -2;
      else
        return -3;
    }
  }
  return node;
}
__global__ void range_test(int *out, const int *keys, const unsigned *masks, const unsigned *leaves, int depths) {
  out[ID] = depth_of(keys[ID], depths, masks, leaves);
}

__device__ float waves(const float *terms, float x) {
  float sum = 0;
  for (int k = 0; k < 200; ++k)
    sum += __sinf(terms[k] * x);
  return sum;
}
__global__ void repeated_in_uneven_arms(float *x, const float *terms) {
  const float v = x[ID], w = x[ID + 65536], u = x[ID + 131072];
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} (data)
  if (v > w) {
    x[ID] = waves(terms, v);
  } else if (w > u) {
    x[ID] = waves(terms, w);
  } else if (u > v + w) {
    x[ID] = waves(terms, u);
  } else {
    x[ID] = waves(terms, -u);
  }
}

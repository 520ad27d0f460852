// RUN: %lint --checks uncoalesced-access | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks uncoalesced-access --cuda-path none | FileCheck %s --implicit-check-not=finding
#include <cuda_fp16.h>

#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void row_a_thread(float *y, const float *a, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    // CHECK: finding [[@LINE+1]]: warning: neighbouring threads read `a` 8192 bytes apart: 32 sectors a request where 4 would do (thread-per-row)
    sum += a[ID * n + k];
  y[ID] = sum;
}

__global__ void swapped(float *out, const float *in, int n) {
  const int row = ID, column = blockIdx.y * blockDim.y + threadIdx.y;
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} read `in` {{.*}} (swapped-axes) also [[@LINE+2]]
  const float v = in[row * n + column];
  out[row * n + column] = v;
}

__global__ void chunks(float *data, int n) {
  const int each = n / (gridDim.x * blockDim.x);
  for (int i = ID * each; i < (ID + 1) * each; i = i + 1)
    // CHECK: finding [[@LINE+1]]: warning: {{.*}} (per-thread-chunk)
    data[i] *= 2;
}

struct Particle {
  float x, y, z, mass, vx, vy, vz, charge;
};

__global__ void one_field_of_a_copy(float *out, const Particle *all) {
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} 32 bytes apart: 32 sectors a request where 4 would do (array-of-structs)
  const Particle p = all[ID];
  out[ID] = p.mass;
}

__global__ void every_field(float *out, const Particle *all) {
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (array-of-structs)
  const Particle p = all[ID];
  out[ID] = p.x + p.y + p.z + p.mass + p.vx + p.vy + p.vz + p.charge;
}

struct Packed {
  int scale, words[8];
};

#define TWICE(work) work work

// The inner loop is too long to be run in full, and its later trips read the rest of each record.
__global__ void records_in_pairs(int *out, const Packed *all) {
  int sum = 0, counter = 0;
  for (int row = 0; row < 4; ++row)
    for (int k = 0; k < 8; k += 2) {
      const int *words = all[row * 1024 + threadIdx.x].words;
      // CHECK: finding [[@LINE+1]]: note: {{.*}} 36 bytes apart
      sum += words[k] * words[k + 1];
      TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(counter = counter + 1;))))))))
    }
  out[ID] = sum;
}

__global__ void pairs_in_one_plane(float *out, const float *a, const float *b, const float *c) {
  const int at = blockIdx.y * 65536 + ID;
  const float value = a[at] + b[at] * c[at];
  // CHECK: finding [[@LINE+1]]: note: {{.*}} write `out` 8 bytes apart
  out[2 * ID] = value, out[2 * ID + 1] = -value;
}

__global__ void gather(float *out, const float *in, const int *order) {
  // CHECK: finding [[@LINE+1]]: note: {{.*}} read `in` at scattered addresses: 32 sectors a request where 4 would do (gather)
  out[ID] = in[order[ID]];
}

__global__ void sparse_rows(float *out, const float *values, const int *start) {
  float sum = 0;
  for (int k = start[ID]; k < start[ID + 1]; ++k)
    // CHECK: finding [[@LINE+1]]: warning: {{.*}} (thread-per-row)
    sum += values[k];
  out[ID] = sum;
}

__global__ void column_of_halves(half *table) {
  // CHECK: finding [[@LINE+1]]: warning: {{.*}} 32 sectors a request where 2 would do (column)
  table[ID * 512 + blockIdx.y] = __float2half(1);
}

// None of the rest wastes a sector.

__global__ void contiguous(double *out, const float4 *in) { out[ID] = in[ID].x + in[ID].y + in[ID].z + in[ID].w; }
__global__ void misaligned(float *out, const float *in) { out[ID] = in[ID + 1]; }
__global__ void permuted(float *out, const float *in, int n) { out[ID ^ 5] = in[n - 1 - ID]; }
__global__ void broadcast(float *out, const float *in) { out[ID] = in[blockIdx.x * 1000] + in[ID / 32 * 77]; }
__global__ void stride_may_be_one(float *x, int stride) { x[ID * stride] = 0; }
__global__ void byte_strides(char *x, size_t nb0, size_t nb1) { *(float *)(x + ID * nb0 + blockIdx.y * nb1) = 0; }
__global__ void one_lane(float *out) {
  if (threadIdx.x % 32 == 0)
    out[ID * 100] = 1;
}
__global__ void masked_by_data(float *out, const float *in) {
  if (in[ID] > 0)
    out[ID] = 1;
}
__global__ void row_a_warp(float *out, const float *values, const int *start) {
  for (int k = start[ID / 32] + threadIdx.x % 32; k < start[ID / 32 + 1]; k += 32)
    out[k] = values[k];
}
__global__ void loaded_pointer(float **rows) { rows[blockIdx.x][threadIdx.x] = 0; }
__global__ void assumed_shift(float *out, int shift) { out[(ID << shift) + blockIdx.y] = 0; }
__global__ void not_understood(float *out) { out[(int)(1000 * sinf(ID))] = 0; }
__global__ void compaction(float *out, int *count) { out[atomicAdd(count, 1)] = 0; }
__global__ void grid_stride(float *x, int n) {
  for (int i = ID; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}

__constant__ float inConstant[512];
static const __device__ float inGlobal[512] = {1};
// CHECK: finding [[@LINE+1]]: warning: the lanes read 32 places of `inConstant`{{.*}} (constant-table)
__global__ void tables(float *x) { x[ID] = inConstant[threadIdx.x]; }
__global__ void plainTables(float *x) { x[ID] = inGlobal[threadIdx.x] + inConstant[blockIdx.x % 512]; }

__global__ void rows_in_a_grid_stride_loop(float *y, const float *a, int rows, int n) {
  for (int row = ID; row < rows; row += gridDim.x * blockDim.x) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      // CHECK: finding [[@LINE+1]]: warning: {{.*}} (thread-per-row)
      sum += a[size_t(row) * n + k];
    y[row] = sum;
  }
}
__global__ void window_placed_by_data(float *y, const float *signal, const int *start) {
  float sum = 0;
  for (int k = 0; k < 9; ++k)
    // CHECK: finding [[@LINE+1]]: note: {{.*}} (gather)
    sum += signal[start[ID] + k];
  y[ID] = sum;
}
__global__ void hits_of_a_search(int *hits, const float *own, const float *others, int n) {
  const float mine = own[ID];
  for (int k = 0; k < n; ++k)
    if (others[k] == mine)
      // CHECK: finding [[@LINE+1]]: note: {{.*}} (thread-per-row)
      hits[ID * n + k] = 1;
}
__global__ void rows_read_at_a_hit(float *y, const float *rows, const float *others, int n) {
  const float mine = y[ID];
  float sum = 0;
  for (int k = 0; k < n; ++k)
    if (others[k] == mine)
      // CHECK: finding [[@LINE+1]]: note: {{.*}} (thread-per-row)
      sum += rows[ID * n + k];
  y[ID] = sum;
}
__global__ void rows_read_either_way(float *y, const float *rows, const float *others, int n) {
  const float mine = y[ID];
  float sum = 0;
  for (int k = 0; k < n; ++k)
    if (others[k] < mine)
      // CHECK: finding [[@LINE+1]]: warning: {{.*}} (thread-per-row)
      sum += rows[ID * n + k];
    else
      sum -= rows[ID * n + k];
  y[ID] = sum;
}
__global__ void padded_lists(float *y, const float *lists, const int *lengths, int room) {
  float sum = 0;
  for (int k = 0; k < lengths[ID]; ++k)
    // CHECK: finding [[@LINE+1]]: note: {{.*}} (thread-per-row)
    sum += lists[ID * room + k];
  y[ID] = sum;
}
__global__ void bound_through_a_float(float *y, const float *x, int n) {
  const int count = fminf(n, 1024);
  float value = x[ID];
  for (int k = 0; k < count; ++k)
    value = value * value + x[k];
  // CHECK: finding [[@LINE+1]]: note: {{.*}} (column)
  y[ID * 64] = value;
}

// Every row that data can pick is aligned, so the scalar arm never runs.
__global__ void aligned_rows(float *y, const float *a, const int *rows, int width) {
  const float *from = a + rows[blockIdx.x] * width + 4 * threadIdx.x;
  if (reinterpret_cast<size_t>(from) % 16 == 0)
    y[ID] = reinterpret_cast<const float4 *>(from)->x + reinterpret_cast<const float4 *>(from)->y +
            reinterpret_cast<const float4 *>(from)->z + reinterpret_cast<const float4 *>(from)->w;
  else
    for (int k = 0; k < 4; ++k)
      y[4 * ID + k] = from[k];
}
void run_aligned_rows(float *y, const float *a, const int *rows) { aligned_rows<<<8192, 256>>>(y, a, rows, 1024); }

__constant__ int fixedSteps[2] = {1, 33}, refilledSteps[2] = {1, 33};
void refill(const int *steps) { cudaMemcpyToSymbol(refilledSteps, steps, sizeof refilledSteps); }
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 132 bytes apart
__global__ void by_fixed_table(float *x) { x[ID * fixedSteps[1]] = 0; }
__global__ void by_refilled_table(float *x) { x[ID * refilledSteps[1]] = 0; }

struct Wide {
  float before[16], chosen, after[17];
};
// CHECK: finding [[@LINE+2]]: warning: {{.*}} 136 bytes apart
template <float Wide::*Member>
__global__ void by_member(Wide *rows) { rows[ID].*Member = 0; }
void run_by_member(Wide *rows) { by_member<&Wide::chosen><<<8192, 256>>>(rows); }

struct Body {
  double place[3], rest[13];
};
__global__ void drift(Body *bodies) {
  for (int axis = 0; axis < 3; ++axis)
    // CHECK: finding [[@LINE+1]]: {{.*}} 128 bytes apart{{.*}} (array-of-structs)
    bodies[ID].place[axis] += 1;
}

__global__ void hits_past_a_continue(float *hits, const float *bounds, int n, int most) {
  int count = 0;
  for (int k = 0; k < n && count < most; ++k) {
    if (ID < bounds[2 * k] || ID >= bounds[2 * k + 1])
      continue;
    // CHECK: finding [[@LINE+1]]: note: {{.*}} write `hits`
    hits[ID * most + count++] = k;
  }
}

__global__ void one_index_two_types(float *values, double *sums, int n) {
  for (int k = 0; k < n; ++k) {
    values[ID * n + k] = k;
    // CHECK: finding [[@LINE-1]]: warning: {{.*}} also [[@LINE+1]]
    sums[ID * n + k] = k;
  }
}

struct Table {
  float *rows[100];
  int lengths[100];
};
__global__ void fallback_of_vectors(Table table) {
  float *row = table.rows[blockIdx.y];
  if (table.lengths[blockIdx.y] % 4 == 0) {
    reinterpret_cast<float4 *>(row)[ID] = {};
  } else {
    for (int k = 0; k < 16; ++k)
      // CHECK: finding [[@LINE+1]]: note: {{.*}} write `table.rows
      row[16 * ID + k] = 0;
  }
}

// The rows have two lengths, but one change cures both.
__global__ void channel_for_each_block(float *out, const float *in) {
  // CHECK: finding [[@LINE+2]]: warning: {{.*}} (column) also [[@LINE+1]]
  const float value = in[ID * 256 + blockIdx.y];
  out[ID * 128 + blockIdx.y] = value;
}
void channels_last(float *out, const float *in) { channel_for_each_block<<<dim3(1024, 128), 256>>>(out, in); }

// Only one lane's index can be the label.
__global__ void picksLabel(float *x, const int *labels, int n) {
  if (static_cast<int>(threadIdx.x) == labels[blockIdx.x])
    x[threadIdx.x * 64 + blockIdx.x * 64 * n] += 1;
}

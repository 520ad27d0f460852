// Correct kernels for mutants.py to change. Each part has one entry with the same parameters:
//
//   out, counts  are written      in  holds rows * n numbers or more      keys  are from 0 to n - 1
//--- leaky
__global__ void leaky(float *out, const float *in, float scale, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float v = in[i] * scale + out[i];
  if (v < 0.f) v *= 0.125f;
  out[i] = fminf(v, 6.f);
}
ENTRY { leaky<<<(rows * n + 63) / 64, 64>>>(out, in, scale, rows * n); }
//--- clip
__global__ void clip(float *out, int *counts, const float *in, int n) {
  int high = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = in[i];
    if (v > 2.5f) { v = 2.5f; high += 1; }
    if (v <= -3.f) atomicAdd(&counts[1], 2);
    out[i] = v;
  }
  if (high > 0) atomicAdd(&counts[0], high);
}
ENTRY { clip<<<min((rows * n + 63) / 64, 4), 64>>>(out, counts, in, rows * n); }
//--- rowMean
__global__ void rowMean(float *out, const float *in, int rows, int n) {
  const int lane = threadIdx.x % 32;
  const int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  if (row >= rows) return;
  float sum = 0.f;
  for (int k = lane; k < n; k += 32) sum += in[row * n + k];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (lane == 0) out[row] = sum / n;
}
ENTRY { rowMean<<<(rows + 3) / 4, 128>>>(out, in, rows, n); }
//--- energy
__global__ void energy(float *out, const float *in, int n) {
  __shared__ float part[64];
  const int t = threadIdx.x;
  const int i = blockIdx.x * 128 + t;
  float sum = i < n ? in[i] * in[i] : 0.f;
  if (i + 64 < n) sum += in[i + 64] * in[i + 64];
  part[t] = sum;
  __syncthreads();
  for (int half = 32; half > 0; half >>= 1) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, part[0]);
}
ENTRY { energy<<<(rows * n + 127) / 128, 64>>>(out, in, rows * n); }
//--- softmax
__global__ void softmax(float *out, const float *in, float scale, int n) {
  const int base = blockIdx.x * n;
  float top = -1e30f;
  for (int k = threadIdx.x; k < n; k += 32) top = fmaxf(top, in[base + k] * scale);
  for (int step = 16; step > 0; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
  float sum = 0.f;
  for (int k = threadIdx.x; k < n; k += 32) sum += expf(in[base + k] * scale - top);
  for (int step = 1; step < 32; step *= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int k = threadIdx.x; k < n; k += 32) out[base + k] = expf(in[base + k] * scale - top) / sum;
}
ENTRY { softmax<<<rows, 32>>>(out, in, scale, n); }
//--- transpose
__global__ void transpose(float *out, const float *in, int rows, int n) {
  __shared__ float tile[16][17];
  int x = blockIdx.x * 16 + threadIdx.x;
  int y = blockIdx.y * 16 + threadIdx.y;
  for (int j = 0; j < 16; j += 4)
    if (x < n && y + j < rows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * 16 + threadIdx.x;
  y = blockIdx.x * 16 + threadIdx.y;
  for (int j = 0; j < 16; j += 4)
    if (x < rows && y + j < n) out[(y + j) * rows + x] = tile[threadIdx.x][threadIdx.y + j];
}
ENTRY { transpose<<<dim3((n + 15) / 16, (rows + 15) / 16), dim3(16, 4)>>>(out, in, rows, n); }
//--- gram
__global__ void gram(float *out, const float *in, float scale, int rows, int n) {
  __shared__ float a[8][8];
  __shared__ float b[8][8];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
  float sum = 0.f;
  for (int k = 0; k < n; k += 8) {
    a[y][x] = row < rows && k + x < n ? in[row * n + k + x] : 0.f;
    b[y][x] = col < rows && k + y < n ? in[col * n + k + y] : 0.f;
    __syncthreads();
    for (int j = 0; j < 8; j += 1) sum += a[y][j] * b[j][x];
    __syncthreads();
  }
  if (row < rows && col < rows) out[row * rows + col] = scale * sum - out[row * rows + col];
}
ENTRY { gram<<<dim3((rows + 7) / 8, (rows + 7) / 8), dim3(8, 8)>>>(out, in, scale, rows, n); }
//--- histogram
__global__ void histogram(int *counts, const int *keys, int n) {
  __shared__ int own[16];
  if (threadIdx.x < 16) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < min(n, (int)blockIdx.x * 256 + 256); i += 64) atomicAdd(&own[(keys[i] >> 1) & 15], 1);
  __syncthreads();
  if (threadIdx.x < 16 && own[threadIdx.x] != 0) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
ENTRY { histogram<<<(rows * n + 255) / 256, 64>>>(counts, keys, rows * n); }
//--- scan
__global__ void scan(float *out, const float *in, int n) {
  const int lane = threadIdx.x;
  float carry = 0.f;
  for (int first = 0; first < n; first += 32) {
    const int k = first + lane;
    float v = k < n ? in[blockIdx.x * n + k] : 0.f;
    for (int step = 1; step < 32; step <<= 1) {
      const float lower = __shfl_up_sync(~0u, v, step);
      if (lane >= step) v += lower;
    }
    if (k < n) out[blockIdx.x * n + k] = v + carry;
    carry += __shfl_sync(~0u, v, 31);
  }
}
ENTRY { scan<<<rows, 32>>>(out, in, n); }
//--- blur
__global__ void blur(float *out, const float *in, int n) {
  __shared__ float line[68];
  const int t = threadIdx.x;
  const int i = blockIdx.x * 64 + t;
  const int base = blockIdx.y * n;
  line[t + 2] = in[base + min(i, n - 1)];
  if (t < 2) {
    line[t] = in[base + max(min(i - 2, n - 1), 0)];
    line[t + 66] = in[base + min(i + 64, n - 1)];
  }
  __syncthreads();
  if (i < n) out[base + i] = 0.5f * line[t + 2] + 0.2f * (line[t + 1] + line[t + 3]) - 0.05f * (line[t] - line[t + 4]);
}
ENTRY { blur<<<dim3((n + 63) / 64, rows), 64>>>(out, in, n); }
//--- argmax
__global__ void argmax(float *out, int *counts, const float *in, int n) {
  float best = -1e30f;
  int where = n;
  for (int k = threadIdx.x; k < n; k += 32)
    if (in[blockIdx.x * n + k] > best) { best = in[blockIdx.x * n + k]; where = k; }
  for (int step = 16; step > 0; step /= 2) {
    const float other = __shfl_xor_sync(~0u, best, step);
    const int there = __shfl_xor_sync(~0u, where, step);
    if (other > best || (other == best && there < where)) { best = other; where = there; }
  }
  if (threadIdx.x == 0) { out[blockIdx.x] = best; counts[blockIdx.x] = where; }
}
ENTRY { argmax<<<rows, 32>>>(out, counts, in, n); }
//--- gather
__global__ void gather(float *out, int *counts, const float *in, const int *keys, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0.f;
  int run = 0;
  for (int k = 0; k <= keys[row] % 5; k += 1) {
    const float v = in[row * n + keys[row + k]];
    if (v == 0.f) continue;
    run = v > 0.f ? run + 1 : 0;
    sum += v * (k + 1);
    if (run >= 3) break;
  }
  out[row] = sum;
  atomicMax(&counts[row & 3], run * 100 + row);
}
ENTRY { gather<<<(rows + 31) / 32, 32>>>(out, counts, in, keys, rows, n); }
//--- wide
__global__ void wide(float *out, const float *in, float scale, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) {
    float4 v = ((const float4 *)in)[i];
    v.x = v.x * scale; v.y = v.y * scale + 1.f;
    v.z = fabsf(v.z); v.w = v.w - v.x;
    ((float4 *)out)[i] = v;
  }
  if (i < n % 4) out[n - 1 - i] = -in[n - 1 - i];
}
ENTRY { wide<<<(rows * n / 4 + 64) / 64, 64>>>(out, in, scale, rows * n); }
//--- normalise
__global__ void moments(float *stats, const float *in, int rows, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0.f, squares = 0.f;
  for (int k = 0; k < n; k += 1) sum += in[row * n + k];
  for (int k = 0; k < n; k += 1) squares += (in[row * n + k] - sum / n) * (in[row * n + k] - sum / n);
  stats[2 * row] = sum / n;
  stats[2 * row + 1] = rsqrtf(squares / n + 0.01f);
}
__global__ void normalise(float *out, const float *in, const float *stats, int rows, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * n) out[i] = (in[i] - stats[i / n * 2]) * stats[i / n * 2 + 1];
}
ENTRY {
  float *stats;
  cudaMalloc(&stats, 2 * rows * sizeof(float));
  moments<<<(rows + 31) / 32, 32>>>(stats, in, rows, n);
  normalise<<<(rows * n + 127) / 128, 128>>>(out, in, stats, rows, n);
  cudaFree(stats);
}
//--- window
__global__ void window(float *out, const float *in, int rows, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= rows) return;
  float sum = 0.f, top = -8.f;
  int seen = 0;
  for (int j = -1; j <= 1; j += 1)
    for (int k = -2; k < 3; k += 2) {
      if (y + j < 0 || y + j >= rows || x + k < 0 || x + k >= n) continue;
      sum += in[(y + j) * n + x + k];
      top = fmaxf(top, in[(y + j) * n + x + k]);
      seen += 1;
    }
  out[y * n + x] = seen > 4 ? sum / seen : top - 1.f;
}
ENTRY { window<<<dim3((n + 7) / 8, (rows + 3) / 4), dim3(8, 4)>>>(out, in, rows, n); }
//--- sorted
__global__ void sorted(int *counts, const int *keys, int n) {
  __shared__ int own[32];
  const int t = threadIdx.x;
  const int i = blockIdx.x * 32 + t;
  own[t] = i < n ? keys[i] * 3 + (i & 1) : 1000;
  __syncthreads();
  for (int k = 2; k <= 32; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      const int other = t ^ j;
      if (other > t && (own[t] > own[other]) == ((t & k) == 0)) {
        const int kept = own[t];
        own[t] = own[other];
        own[other] = kept;
      }
      __syncthreads();
    }
  if (i < n) counts[i] = own[t];
}
ENTRY { sorted<<<(n + 31) / 32, 32>>>(counts, keys, n); }
//--- decay
__global__ void decay(float *out, int *counts, const float *in, float scale, int rows, int n) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= n) return;
  float state = out[col];
  int resets = 0;
  for (int t = 0; t < rows; t += 1) {
    state = 0.75f * state + scale * in[t * n + col];
    if (fabsf(state) > 5.f) { state = 0.f; resets += 1; }
    if (t % 2 == 1) out[(t / 2 + 1) * n + col] = state;
  }
  counts[col] = resets * 2 - rows;
}
ENTRY { decay<<<(n + 63) / 64, 64>>>(out, counts, in, scale, rows, n); }

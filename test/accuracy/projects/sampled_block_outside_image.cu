// Warn. The grid is a parameter, so the block that is sampled must lie inside the image, or the hot loop never runs.
__global__ void credit_lamps(const int2 *span, const int *order, const float2 *lamp, const float *error, float *credit, int width, int height) {
  __shared__ int which[256];
  __shared__ float2 where[256];
  const int t = threadIdx.y * 16 + threadIdx.x;
  const int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y;
  const bool visible = px < width && py < height;
  const int2 mine = span[blockIdx.y * gridDim.x + blockIdx.x];
  const float e = visible ? error[py * width + px] : 0.f;
  for (int first = mine.x; first < mine.y; first += 256) {
    __syncthreads();
    if (first + t < mine.y) {
      which[t] = order[first + t];
      where[t] = lamp[which[t]];
    }
    __syncthreads();
    for (int j = 0; visible && j < min(256, mine.y - first); ++j) {
      const float dx = where[j].x - px, dy = where[j].y - py;
      const float light = __expf(-dx * dx - dy * dy);
      if (light < 0.004f) continue;
      atomicAdd(&credit[which[j]], e * light); // expect: contended-atomic
    }
  }
}

void run(dim3 tiles, const int2 *span, const int *order, const float2 *lamp, const float *error, float *credit, int width, int height) {
  credit_lamps<<<tiles, dim3(16, 16)>>>(span, order, lamp, error, credit, width, height);
}

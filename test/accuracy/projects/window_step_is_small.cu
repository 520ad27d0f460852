// No warning. A pooling step or a zoom factor is 2 or 3, never the 2048 that is assumed.
__global__ void window_peak(const float *image, float *peak, int side, int step, int window, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int across = (side - window) / step + 1;
  const int x = i % across, y = i / across % across, plane = i / across / across;
  float top = -1e30f;
  for (int v = 0; v < window; ++v)
    for (int u = 0; u < window; ++u)
      top = fmaxf(top, image[(plane * side + y * step + v) * side + x * step + u]); // expect-none
  peak[i] = top;
}

__global__ void unzoom(const float *fine, float *coarse, int side, int zoom, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int x = i % (side * zoom), y = i / (side * zoom);
  atomicAdd(&coarse[y / zoom * side + x / zoom], fine[i]); // expect-none
}

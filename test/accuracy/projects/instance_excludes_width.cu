// No warning. The instance for 2 lanes a row is launched only for rows of 2, so a width of 2048 cannot reach it.
template <int kBits> __global__ void damp_rows(const float *in, float *out, int width) {
  constexpr int kLanes = kBits < 5 ? 1 << kBits : 32;
  const long row = blockIdx.x * blockDim.y + threadIdx.y;
  for (int c = threadIdx.x; c < (1 << kBits); c += kLanes)
    if (c < width) out[row * width + c] = 0.5f * in[row * width + c]; // expect-none
}

int bits_for(int width) {
  int bits = 0;
  while ((1 << bits) < width) ++bits;
  return bits;
}

void run(const float *in, float *out, int rows, int width) {
  const int bits = bits_for(width);
  const int lanes = (1 << bits) < 32 ? 1 << bits : 32;
  const dim3 block(lanes, 128 / lanes);
  const int grid = rows / block.y;
  switch (bits) {
  case 1: damp_rows<1><<<grid, block>>>(in, out, width); break;
  case 2: damp_rows<2><<<grid, block>>>(in, out, width); break;
  case 11: damp_rows<11><<<grid, block>>>(in, out, width); break;
  }
}

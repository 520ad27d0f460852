// Analyse it, as nvcc accepts a dependent member template without the `template` keyword.
template <int kWidth> struct Folder {
  template <int kRounds> static __device__ float fold(float v, int by) {
    for (int r = 0; r < kRounds; ++r) v = v * kWidth + by;
    return v;
  }
};

template <int kWidth, int kRounds> __global__ void fold_column(const float *in, float *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float v = in[i * 64]; // expect: uncoalesced-access
  out[i] = Folder<kWidth>::fold<kRounds>(v, i);
}

void run(const float *in, float *out) { fold_column<4, 2><<<8192, 256>>>(in, out); }

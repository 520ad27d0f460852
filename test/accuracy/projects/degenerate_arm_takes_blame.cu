// One finding, at the usual arm, for a record of 16 bytes, with a float4 as the cure; the guard for a zero length is rare.
__global__ void to_unit(const float *__restrict__ in, float *__restrict__ out, long count) {
  const long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i >= count) return;
  const float a = in[4 * i], b = in[4 * i + 1], c = in[4 * i + 2], d = in[4 * i + 3];
  const float squared = a * a + b * b + c * c + d * d;
  if (squared < 1e-12f) {
    out[4 * i] = 1.f; // expect-none
    out[4 * i + 1] = 0.f;
    out[4 * i + 2] = 0.f;
    out[4 * i + 3] = 0.f;
  } else {
    const float by = rsqrtf(squared);
    out[4 * i] = a * by;
    out[4 * i + 1] = b * by;
    out[4 * i + 2] = c * by;
    out[4 * i + 3] = d * by;
  }
}

void run(const float *in, float *out, long count) { to_unit<<<(count + 255) / 256, 256>>>(in, out, count); }

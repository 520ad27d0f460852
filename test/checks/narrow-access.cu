// RUN: %lint --checks narrow-access | FileCheck %s --implicit-check-not=finding
#define I (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK: finding [[@LINE+1]]: warning: each thread moves one byte of `in` at a time{{.*}} (elements)
__global__ void invert(const unsigned char *in, unsigned char *out) { out[I] = ~in[I]; }

__global__ void strides(short *x, int n) {
  for (int i = I; i < n; i += gridDim.x * blockDim.x)
    // CHECK: finding [[@LINE+1]]: warning: each thread moves two bytes of `x`
    x[i] *= 3;
}

// CHECK: finding [[@LINE+1]]: note: each thread moves one byte
__global__ void unsized(const char *in, char *out) { out[I] = in[I]; }

__global__ void words(const float *in, float *out) { out[I] = in[I]; }
__global__ void vectors(const uchar4 *in, uchar4 *out) { out[I] = in[I]; }
__global__ void gathers(const int *at, const char *in, char *out) { out[I] = in[at[I]]; }
__global__ void computes(char *out) {
  float v = I;
  for (int k = 0; k < 1000; ++k)
    v = sinf(v);
  out[I] = v;
}

void run(unsigned char *bytes, char *chars, short *shorts, float *floats, int *ints, int n) {
  invert<<<1 << 18, 256>>>(bytes, bytes);
  strides<<<1056, 256>>>(shorts, 1 << 27);
  unsized<<<n, 256>>>(chars, chars);
  words<<<1 << 18, 256>>>(floats, floats);
  vectors<<<1 << 18, 256>>>((uchar4 *)bytes, (uchar4 *)bytes);
  gathers<<<1 << 18, 256>>>(ints, chars, chars);
  computes<<<1 << 18, 256>>>(chars);
}

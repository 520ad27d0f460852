// RUN: %lint --checks uncoalesced-access | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks uncoalesced-access --thorough | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=finding
// RUN: not %lint -- -DWIDE 2>&1 | FileCheck %s --check-prefix=BROKEN
// A kernel's instance gets its body when it is run, after the rest of the file has been parsed.

template <int Stride>
__global__ void defined_later(float *x);
void early(float *x) { defined_later<33><<<64, 256>>>(x); }
// CHECK: finding [[@LINE+2]]: {{.*}} 132 bytes apart
template <int Stride>
__global__ void defined_later(float *x) { x[threadIdx.x * Stride] = 0; }

// Clang declares a builtin to copy the array.
struct Counter {
  __device__ Counter &operator=(const Counter &) { return *this; }
};
template <typename T>
struct Record {
  Counter counter;
  T values[4];
};
template <typename T>
__global__ void copies(T *x, int stride) {
  Record<T> a{}, b{};
  a = b;
  // CHECK: finding [[@LINE+1]]: {{.*}} 136 bytes apart
  x[threadIdx.x * stride] = 0;
}
void copy(float *x) { copies<<<64, 256>>>(x, 34); }

// The steps run out before the second of these has its turn.
template <int N>
__device__ float deep(float *x) {
  if constexpr (N == 0)
    return x[0];
  else
    return deep<N - 1>(x) + deep<N - 1>(x);
}
template <int Stride>
__global__ void heavy(float *x) {
  // ALL: finding [[@LINE+1]]: {{.*}} 140 bytes apart
  x[threadIdx.x * (Stride == 35 ? 35 : 1)] = deep<10>(x);
}
template <int... Strides>
void each(float *x) { (heavy<Strides><<<64, 256>>>(x), ...); }
void dispatch(float *x) { each<1, 35, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11>(x); }

// BROKEN: skipped: `narrow`: it did not compile: {{.*}}static assertion failed
template <typename T>
__global__ void narrow(T *x) { static_assert(sizeof(T) == 1); }
#ifdef WIDE
void use(float *x) { narrow<<<64, 256>>>(x); }
#else
void use(char *x) { narrow<<<64, 256>>>(x); }
#endif

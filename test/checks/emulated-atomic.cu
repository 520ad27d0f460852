// RUN: %lint --checks emulated-atomic | FileCheck %s --implicit-check-not=finding
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void addsDoubles(double *sums, const int *bin, const double *x) {
  auto *word = (unsigned long long *)&sums[bin[I]];
  unsigned long long seen = *word, expected;
  do {
    expected = seen;
    // CHECK-DAG: finding [[@LINE+1]]: warning: this loop makes a sum {{.*}} (swap-loop)
    seen = atomicCAS(word, expected, __double_as_longlong(x[I] + __longlong_as_double(expected)));
  } while (seen != expected);
}

template <typename Combine>
__device__ void update(int *word, Combine combine) {
  int seen = *word, expected;
  do {
    expected = seen;
    // CHECK-DAG: finding [[@LINE+1]]: warning: this loop makes a least or a greatest value {{.*}} (swap-loop)
    seen = atomicCAS(word, expected, combine(expected));
  } while (seen != expected);
}
__global__ void greatest(int *best, const int *bin, int own) {
  update(&best[bin[I]], [=](int old) { return max(old, own); });
}

// No instruction has a float's greatest, but its bits nearly do.
__global__ void greatestFloat(int *best, float own) {
  int seen = *best, expected;
  do {
    expected = seen;
    // CHECK-DAG: finding [[@LINE+1]]: note: this loop makes a least or a greatest value
    seen = atomicCAS(best, expected, __float_as_int(fmaxf(own, __int_as_float(expected))));
  } while (seen != expected);
}

__global__ void multiplies(int *product, int own) {
  int seen = *product, expected;
  do {
    expected = seen;
    seen = atomicCAS(product, expected, expected * own);
  } while (seen != expected);
}

__global__ void probes(int *table, const int *keys) {
  for (int slot = keys[I] & 1023; atomicCAS(&table[slot], -1, keys[I]) != -1;)
    slot = (slot + 1) & 1023;
}

__global__ void locks(int *lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
}

__global__ void exchangesFloats(float *sums, const int *bin, const float *x) {
  float *sum = &sums[bin[I]], left = x[I];
  // CHECK-DAG: finding [[@LINE+1]]: warning: this loop makes a sum of exchanges
  while ((left = atomicExch(sum, atomicExch(sum, 0.0f) + left)) != 0.0f) {
  }
}

__global__ void countsUnderLock(int *lock, int *count) {
  for (bool isDone = false; !isDone;)
    if (atomicExch(lock, 1) == 0) {
      *count = *count + 1;
      isDone = atomicExch(lock, 0);
    }
}

// RUN: %lint --checks pointer-chasing | FileCheck %s --implicit-check-not=finding
// RUN: %lint --checks pointer-chasing --cuda-path none | FileCheck %s --implicit-check-not=finding
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

struct Node {
  Node *left, *right;
  float key;
};

__global__ void list(Node **heads, float *out) {
  // CHECK: finding [[@LINE+1]]: warning: each read through a loaded pointer needs the address{{.*}} (pointer)
  for (const Node *node = heads[ID]; node; node = node->right)
    out[ID] += node->key;
}

__global__ void by_index(const int *next, int *out, int steps) {
  int at = ID;
  for (int step = 0; step < steps; ++step)
    // CHECK: finding [[@LINE+1]]: warning: each read of `next` {{.*}} (index)
    at = next[at];
  out[ID] = at;
}

__device__ float total(const Node *node) {
  // CHECK: finding [[@LINE+1]]: {{.*}} (pointer)
  return node ? node->key + total(node->left) : 0;
}
__global__ void recursion(Node **roots, float *out) { out[ID] = total(roots[ID]); }

struct Cell {
  int left, right;
};

__global__ void with_a_stack(const Cell *cells, const int *roots) {
  int stack[32], top = 0;
  stack[top++] = roots[ID];
  while (top > 0) {
    // CHECK: finding [[@LINE+1]]: {{.*}} each read of `cells`
    const Cell cell = cells[stack[--top]];
    if (cell.left >= 0) {
      stack[top++] = cell.left;
      stack[top++] = cell.right;
    }
  }
}

// No load in the rest feeds its own next address.

__device__ int fetch(const int *table, int at) { return table[at]; }

__global__ void quiet(const int *table, const float *values, float *out, int *counter, int n) {
  float sum = values[table[ID]];
  sum += values[fetch(table, fetch(table, ID))];
  for (int page = 0; page < n; ++page)
    sum += values[table[page] * 128 + threadIdx.x];
  for (int k = 0, offset = 0; k < n; ++k) {
    offset += table[k];
    sum += values[offset];
  }
  for (int seen = *counter; seen != atomicCAS(counter, seen, seen + 1);)
    seen = *counter;
  int at = ID;
  for (int level = 0; level < 2; ++level)
    at = table[at];
  int low = 0, high = n;
  while (low < high)
    if (values[(low + high) / 2] < sum)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  out[ID] = sum + low + at;
}

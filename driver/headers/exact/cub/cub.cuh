// CUB's collectives as `compare` runs them. Each gives what CUB's manual promises and no more: a result that it leaves
// undefined is so here, and the temporary storage is used, so that reusing it with no barrier is a race.
#pragma once

#include <cuda_fp16.h>
#if __has_include(<cuda/functional>)
#include <cuda/functional>
#endif

#pragma clang force_cuda_host_device begin
namespace cub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

template <typename Key, typename Value> struct KeyValuePair {
  KeyValuePair() = default;
  KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}

  Key key;
  Value value;
};

#define __WARPLINT_OPERATION(name, result)                                                                             \
  struct name {                                                                                                        \
    template <typename T> T operator()(const T &a, const T &b) const { return result; }                                \
  };
__WARPLINT_OPERATION(Sum, a + b)
__WARPLINT_OPERATION(Min, b < a ? b : a)
__WARPLINT_OPERATION(Max, a < b ? b : a)
__WARPLINT_OPERATION(ArgMin, b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a)
__WARPLINT_OPERATION(ArgMax, b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a)
using __Sum = Sum;

template <typename T> T __shfl_sync(unsigned, T, int, int);
template <typename T> T __shfl_up_sync(unsigned, T, unsigned, int);

inline int __rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

/// Room for values with no constructor run, as shared memory needs.
template <typename T, int Count> struct __Storage {
  T &operator[](int index) { return reinterpret_cast<T *>(bytes)[index]; }

  alignas(T) char bytes[Count * sizeof(T)];
};

template <typename T> T __undefined() {
  __Storage<T, 1> nothing;
  return nothing[0];
}

template <typename T, int Width> struct __Warp {
  static_assert((Width & (Width - 1)) == 0, "a logical warp whose size is no power of two is not modelled");
  struct TempStorage {};

  static int lane() { return __warplint_lane() % Width; }
  static unsigned mask() { return ~0U >> (32 - Width) << (__warplint_lane() & -Width); }
  static T from(T value, int lane) { return __shfl_sync(mask(), value, lane, Width); }
  static T below(T value, int by) { return __shfl_up_sync(mask(), value, by, Width); }
  template <typename Op> static T scan(T value, Op op, int valid = Width) {
    for (int by = 1; by < Width; by *= 2)
      if (const T lower = below(value, by); lane() >= by && lane() < valid)
        value = op(lower, value);
    return value;
  }
};

template <typename T, int Width = 32> struct WarpReduce : __Warp<T, Width> {
  WarpReduce(typename WarpReduce::TempStorage &) {}
  template <typename Op> T Reduce(T value, Op op, int valid = Width) {
    const T total = this->from(this->scan(value, op, valid), min(valid, Width) - 1);
    return this->lane() == 0 ? total : __undefined<T>();
  }
  T Sum(T value, int valid = Width) { return Reduce(value, __Sum(), valid); }
};

template <typename T, int Width = 32> struct WarpScan : __Warp<T, Width> {
  WarpScan(typename WarpScan::TempStorage &) {}
  template <typename Op> void InclusiveScan(T value, T &result, Op op) { result = this->scan(value, op); }
  template <typename Op> void InclusiveScan(T value, T &result, Op op, T &total) {
    total = this->from(result = this->scan(value, op), Width - 1);
  }
  template <typename Op> void ExclusiveScan(T value, T &result, T first, Op op, T &total) {
    InclusiveScan(value, value, op, total);
    const T lower = this->below(value, 1);
    result = this->lane() == 0 ? first : op(first, lower);
  }
  template <typename Op> void ExclusiveScan(T value, T &result, T first, Op op) {
    ExclusiveScan(value, result, first, op, value);
  }
  template <typename... Total> void InclusiveSum(T value, T &result, Total &...total) {
    InclusiveScan(value, result, __Sum(), total...);
  }
  template <typename... Total> void ExclusiveSum(T value, T &result, Total &...total) {
    ExclusiveScan(value, result, T{}, __Sum(), total...);
  }
  T Broadcast(T value, unsigned lane) { return this->from(value, lane); }
};

/// A scan in each warp, whose totals meet in shared memory.
template <typename T, int Threads> struct __Block {
  using Warp = __Warp<T, 32>;
  using TempStorage = __Storage<T, (Threads + 31) / 32>;
  static __device__ TempStorage &ownStorage() {
    __shared__ TempStorage own;
    return own;
  }

  __Block() : storage(ownStorage()) {}
  __Block(TempStorage &storage) : storage(storage) {}
  template <typename Op> T scanWarps(T value, Op op, int valid) {
    value = Warp::scan(value, op, valid - (__rank() & -32));
    if (__rank() < valid && (__rank() % 32 == 31 || __rank() == valid - 1))
      storage[__rank() / 32] = value;
    __syncthreads();
    return value;
  }
  template <typename Op> T totalOf(int warps, Op op) {
    T total = storage[0];
    for (int warp = 1; warp < warps; ++warp)
      total = op(total, storage[warp]);
    return total;
  }
  template <int Items, typename Op> static T fold(const T (&items)[Items], Op op) {
    T total = items[0];
    for (int item = 1; item < Items; ++item)
      total = op(total, items[item]);
    return total;
  }

  TempStorage &storage;
};

template <typename T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
struct BlockReduce : __Block<T, X * Y * Z> {
  BlockReduce() {}
  BlockReduce(typename BlockReduce::TempStorage &storage) : __Block<T, X * Y * Z>(storage) {}
  template <typename Op> T Reduce(T value, Op op, int valid = X * Y * Z) {
    this->scanWarps(value, op, valid = min(valid, X * Y * Z));
    return __rank() == 0 ? this->totalOf((valid + 31) / 32, op) : __undefined<T>();
  }
  template <int Items, typename Op> T Reduce(T (&items)[Items], Op op) { return Reduce(this->fold(items, op), op); }
  T Sum(T value, int valid = X * Y * Z) { return Reduce(value, __Sum(), valid); }
  template <int Items> T Sum(T (&items)[Items]) { return Reduce(items, __Sum()); }
};

template <typename T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
struct BlockScan : __Block<T, X * Y * Z> {
  BlockScan() {}
  BlockScan(typename BlockScan::TempStorage &storage) : __Block<T, X * Y * Z>(storage) {}

  /// With no `first`, the scan is inclusive.
  template <int Items, typename Op> void scan(T (&items)[Items], T (&results)[Items], const T *first, Op op, T &total) {
    const int rank = __rank();
    T ahead = __Warp<T, 32>::below(this->scanWarps(this->fold(items, op), op, X * Y * Z), 1);
    if (rank >= 32)
      ahead = rank % 32 == 0 ? this->totalOf(rank / 32, op) : op(this->totalOf(rank / 32, op), ahead);
    if (first)
      ahead = rank == 0 ? *first : op(*first, ahead);
    total = this->totalOf((X * Y * Z + 31) / 32, op);
    for (int item = 0; item < Items; ++item) {
      const T through = first || rank > 0 || item > 0 ? op(ahead, items[item]) : items[item];
      results[item] = first ? ahead : through;
      ahead = through;
    }
  }
  template <typename Op> void scan(T value, T &result, const T *first, Op op, T &total) {
    T items[1] = {value};
    scan(items, items, first, op, total);
    result = items[0];
  }

  template <typename In, typename Out, typename Op> void InclusiveScan(In &&in, Out &out, Op op, T &total) {
    scan(in, out, nullptr, op, total);
  }
  template <typename In, typename Out, typename Op> void InclusiveScan(In &&in, Out &out, Op op) {
    __Storage<T, 1> total;
    scan(in, out, nullptr, op, total[0]);
  }
  template <typename In, typename Out, typename Op> void ExclusiveScan(In &&in, Out &out, T first, Op op, T &total) {
    scan(in, out, &first, op, total);
  }
  template <typename In, typename Out, typename Op> void ExclusiveScan(In &&in, Out &out, T first, Op op) {
    __Storage<T, 1> total;
    scan(in, out, &first, op, total[0]);
  }
  template <typename In, typename Out, typename... Total> void InclusiveSum(In &&in, Out &out, Total &...total) {
    InclusiveScan(in, out, __Sum(), total...);
  }
  template <typename In, typename Out, typename... Total> void ExclusiveSum(In &&in, Out &out, Total &...total) {
    ExclusiveScan(in, out, T{}, __Sum(), total...);
  }
};

/// The items of each thread are neighbours, unless they are striped. A transpose goes through the storage.
template <int Threads, int Items, int Algorithm> struct __Mover {
  using TempStorage = __Storage<int, Threads>;

  __Mover(TempStorage *storage) : storage(storage) {}
  static int indexOf(int item) {
    return Algorithm == BLOCK_LOAD_STRIPED ? item * Threads + __rank() : __rank() * Items + item;
  }
  void exchange() {
    if (Algorithm < BLOCK_LOAD_TRANSPOSE)
      return;
    if (storage)
      (*storage)[__rank()] = __undefined<int>();
    Algorithm == BLOCK_LOAD_WARP_TRANSPOSE ? __syncwarp() : __syncthreads();
    if (storage && (__rank() ^ 1) < Threads)
      (void)+(*storage)[__rank() ^ 1];
  }

  TempStorage *storage;
};

template <typename T, int X, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1>
struct BlockLoad : __Mover<X * Y * Z, Items, Algorithm> {
  BlockLoad() : BlockLoad::__Mover(nullptr) {}
  BlockLoad(typename BlockLoad::TempStorage &storage) : BlockLoad::__Mover(&storage) {}
  template <typename Source> void Load(Source source, T (&items)[Items], int valid = X * Y * Z * Items) {
    for (int item = 0; item < Items; ++item)
      if (this->indexOf(item) < valid)
        items[item] = source[this->indexOf(item)];
    this->exchange();
  }
  template <typename Source, typename Filler> void Load(Source source, T (&items)[Items], int valid, Filler filler) {
    for (T &item : items)
      item = filler;
    Load(source, items, valid);
  }
};

template <typename T, int X, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1>
struct BlockStore : __Mover<X * Y * Z, Items, Algorithm> {
  BlockStore() : BlockStore::__Mover(nullptr) {}
  BlockStore(typename BlockStore::TempStorage &storage) : BlockStore::__Mover(&storage) {}
  template <typename Target> void Store(Target target, T (&items)[Items], int valid = X * Y * Z * Items) {
    this->exchange();
    for (int item = 0; item < Items; ++item)
      if (this->indexOf(item) < valid)
        target[this->indexOf(item)] = items[item];
  }
};

} // namespace cub
#pragma clang force_cuda_host_device end

// Cooperative groups, written in terms of the builtins that the model knows.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_
#ifdef __WARPLINT_EXACT
#include <warplint/groups.h>
#else
#pragma clang force_cuda_host_device begin

namespace cooperative_groups {

enum __extent { __in_warp, __some_warps, __whole_block };

inline void __sync(__extent extent) {
  if (extent == __whole_block)
    __syncthreads();
  else if (extent == __some_warps)
    asm volatile("bar.sync 1, 64;");
  else
    __syncwarp();
}

/// A group of which only the size, the rank and the kind of barrier are known.
class thread_group {
public:
  thread_group(unsigned long long size, unsigned long long rank, __extent extent = __in_warp)
      : __size(size), __rank(rank), __reach(extent) {}
  unsigned long long size() const { return __size; }
  unsigned long long num_threads() const { return __size; }
  unsigned long long thread_rank() const { return __rank; }
  void sync() const { __sync(__reach); }

private:
  unsigned long long __size, __rank;
  __extent __reach;
};

struct thread_block {
  struct arrival_token {};
  static void sync() { __syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() {
    // Naming an axis tells the model that the block has one.
    return (blockDim.z > 1 ? threadIdx.z * blockDim.y * blockDim.x : 0) +
           (blockDim.y > 1 ? threadIdx.y * blockDim.x : 0) + threadIdx.x;
  }
  static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token &&) { __syncthreads(); }
  operator thread_group() const { return {size(), thread_rank(), __whole_block}; }
};

struct grid_group {
  using arrival_token = unsigned;
  static void sync() { __syncthreads(); }
  static arrival_token barrier_arrive() { return 0; }
  static void barrier_wait(arrival_token &&) { __syncthreads(); }
  static bool is_valid() { return true; }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 cluster_index() { return __clusterIdx(); }
  static dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
  static unsigned long long cluster_rank() {
    return (1ULL * cluster_index().z * dim_clusters().y + cluster_index().y) * dim_clusters().x + cluster_index().x;
  }
  static dim3 group_dim() { return gridDim; }
  operator thread_group() const { return {size(), thread_rank(), __whole_block}; }
};

struct cluster_group {
  static void sync() { __syncthreads(); }
  struct arrival_token {};
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token && = {}) { __syncthreads(); }
  static unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static unsigned size() { return num_blocks() * thread_block::size(); }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static dim3 dim_blocks() { return __clusterDim(); }
  static dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static dim3 dim_threads() {
    return dim3(dim_blocks().x * blockDim.x, dim_blocks().y * blockDim.y, dim_blocks().z * blockDim.z);
  }
  static dim3 thread_index() {
    const dim3 block = block_index();
    return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                block.z * blockDim.z + threadIdx.z);
  }
  static unsigned query_shared_rank(const void *address) { return __cluster_query_shared_rank(address); }
  template <typename T> static T *map_shared_rank(T *address, int rank) {
    return (T *)__cluster_map_shared_rank(address, rank);
  }
};

template <typename T> T __shfl_sync(unsigned, T, int, int);
template <typename T> T __shfl_up_sync(unsigned, T, unsigned, int);
template <typename T> T __shfl_down_sync(unsigned, T, unsigned, int);
template <typename T> T __shfl_xor_sync(unsigned, T, int, int);

/// The collectives of a group within a warp.
template <unsigned Width> struct __warp_group {
  static void sync() { __syncwarp(); }
  template <typename T> static T shfl(T value, int rank) { return __shfl_sync(__mask(), value, rank, Width); }
  template <typename T> static T shfl_up(T value, unsigned by) { return __shfl_up_sync(__mask(), value, by, Width); }
  template <typename T> static T shfl_down(T value, unsigned by) {
    return __shfl_down_sync(__mask(), value, by, Width);
  }
  template <typename T> static T shfl_xor(T value, int bits) { return __shfl_xor_sync(__mask(), value, bits, Width); }
  static int any(int predicate) { return __any_sync(__mask(), predicate); }
  static int all(int predicate) { return __all_sync(__mask(), predicate); }
  static unsigned ballot(int predicate) {
    return Width == warpSize ? __ballot_sync(__mask(), predicate) : __warplint_opaque();
  }
  template <typename T> static unsigned match_any(T) { return __warplint_opaque(); }
  static unsigned __mask() { return Width == warpSize ? ~0U : __activemask(); }
};

template <unsigned Size, typename Parent = void> struct thread_block_tile : __warp_group<Size> {
  thread_block_tile() = default;
  template <typename Other> thread_block_tile(const thread_block_tile<Size, Other> &other) : __outer(other.__outer) {}
  explicit thread_block_tile(unsigned outer) : __outer(outer) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  unsigned meta_group_rank() const { return thread_block::thread_rank() % __outer / Size; }
  unsigned meta_group_size() const { return (__outer + Size - 1) / Size; }
  static constexpr __extent __reach = Size > warpSize ? __some_warps : __in_warp;
  static void sync() { __sync(__reach); }
  operator thread_group() const { return {size(), thread_rank(), __reach}; }

  /// The size of the group that was partitioned.
  unsigned __outer;
};

struct coalesced_group : __warp_group<0> {
  static unsigned size() { return __popc(__activemask()); }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return __popc(__activemask() & ((1U << __warplint_lane()) - 1)); }
  template <typename T> static T shfl(T value, int rank) { return __shfl_sync(__activemask(), value, rank, warpSize); }
  static unsigned meta_group_rank(), meta_group_size();
  operator thread_group() const { return {size(), thread_rank()}; }
};

template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};
inline thread_block this_thread_block() { return {}; }
template <unsigned Size> thread_block this_thread_block(block_tile_memory<Size> &) { return {}; }
inline grid_group this_grid() { return {}; }
inline cluster_group this_cluster() { return {}; }
inline coalesced_group coalesced_threads() { return {}; }
inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(1); }
template <typename Group> coalesced_group binary_partition(const Group &, bool) { return {}; }
template <typename Group, typename Label> coalesced_group labeled_partition(const Group &, Label) { return {}; }
template <unsigned Size, typename Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent.size());
}
template <typename Parent> thread_group tiled_partition(const Parent &parent, unsigned size) {
  return {size, parent.thread_rank() % size};
}
template <typename Group> void sync(const Group &group) { group.sync(); }
template <typename Group> unsigned long long thread_rank(const Group &group) { return group.thread_rank(); }

#define __WARPLINT_FUNCTOR(name, result)                                                                               \
  template <typename T> struct name {                                                                                  \
    T operator()(T a, T b) const { return result; }                                                                    \
  };
__WARPLINT_FUNCTOR(plus, a + b)
__WARPLINT_FUNCTOR(less, b < a ? b : a)
__WARPLINT_FUNCTOR(greater, a < b ? b : a)
__WARPLINT_FUNCTOR(bit_and, a &b)
__WARPLINT_FUNCTOR(bit_or, a | b)
__WARPLINT_FUNCTOR(bit_xor, a ^ b)
template <typename Group, typename T> T __exchanged(const Group &, T value) {
  return __shfl_xor_sync(__activemask(), value, __warplint_opaque(), warpSize);
}
template <typename Group, typename T, typename Op> T reduce(const Group &group, T value, Op) {
  return __exchanged(group, value);
}
template <typename Group, typename T, typename... Op> T inclusive_scan(const Group &group, T value, Op...) {
  return __exchanged(group, value);
}
template <typename Group, typename T, typename... Op> T exclusive_scan(const Group &group, T value, Op...) {
  return __exchanged(group, value);
}

template <typename Group, typename... Rest> void memcpy_async(const Group &, Rest...);
template <typename Group> void wait(const Group &group) { group.sync(); }
template <unsigned Stages, typename Group> void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups

#pragma clang force_cuda_host_device end
#endif
#endif

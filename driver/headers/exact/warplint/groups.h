// Cooperative groups as `compare` runs them: each collective is spelled out in shuffles and votes.
#pragma clang force_cuda_host_device begin
void __warplint_grid_sync();

namespace cooperative_groups {

template <typename T> T __shfl_sync(unsigned, T, int, int);

struct thread_block {
  static void sync() { __syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static dim3 dim_threads() { return group_dim(); }
};

struct grid_group {
  static void sync() { __warplint_grid_sync(); }
  static bool is_valid() { return true; }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static dim3 group_dim() { return dim_blocks(); }
};

/// The collectives of some lanes of a warp. `Group` says which, and the lane of each rank.
template <typename Group> struct __lanes {
  const Group &__self() const { return static_cast<const Group &>(*this); }
  unsigned __ranks(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rank = 0; rank < __self().size(); ++rank)
      ranks |= (lanes >> __self().__lane(rank) & 1) << rank;
    return ranks;
  }
  template <typename T> T __from(T value, unsigned rank) const {
    return __shfl_sync(__self().__mask(), value,
                       __self().__lane(rank < __self().size() ? rank : __self().thread_rank()), 32);
  }

  void sync() const { __syncwarp(__self().__mask()); }
  template <typename T> T shfl(T value, unsigned rank) const { return __from(value, rank % __self().size()); }
  template <typename T> T shfl_up(T value, unsigned by) const { return __from(value, __self().thread_rank() - by); }
  template <typename T> T shfl_down(T value, unsigned by) const { return __from(value, __self().thread_rank() + by); }
  template <typename T> T shfl_xor(T value, unsigned bits) const {
    return __from(value, __self().thread_rank() ^ bits);
  }
  int any(int predicate) const { return __any_sync(__self().__mask(), predicate); }
  int all(int predicate) const { return __all_sync(__self().__mask(), predicate); }
  unsigned ballot(int predicate) const { return __ranks(__ballot_sync(__self().__mask(), predicate)); }
  template <typename T> unsigned match_any(T value) const {
    return __ranks(__match_any_sync(__self().__mask(), value));
  }
};

/// It has no body, so a run that comes to it says that it is not modelled.
unsigned __tile_of_several_warps();
inline unsigned __tile_mask(unsigned size) { return ~0U >> (32 - size) << (__warplint_lane() & -size); }

template <unsigned Size, typename Parent = void> struct thread_block_tile : __lanes<thread_block_tile<Size, Parent>> {
  template <typename Other> thread_block_tile(const thread_block_tile<Size, Other> &other) : __outer(other.__outer) {}
  explicit thread_block_tile(unsigned outer) : __outer(outer) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return (Size <= 32 ? __warplint_lane() : thread_block::thread_rank()) % Size; }
  unsigned meta_group_rank() const { return thread_block::thread_rank() % __outer / Size; }
  unsigned meta_group_size() const { return (__outer + Size - 1) / Size; }
  static unsigned __mask() { return Size > 32 ? __tile_of_several_warps() : Size == 32 ? ~0U : __tile_mask(Size); }
  static unsigned __lane(unsigned rank) { return Size == 32 ? rank : (__warplint_lane() & -Size) + rank; }

  /// The size of the group that was partitioned.
  unsigned __outer;
};

struct coalesced_group : __lanes<coalesced_group> {
  explicit coalesced_group(unsigned mask) : __members(mask) {}
  unsigned size() const { return __popc(__members); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return __popc(__members & ((1U << __warplint_lane()) - 1)); }
  unsigned __mask() const { return __members; }
  unsigned __lane(unsigned rank) const {
    unsigned rest = __members;
    for (; rank > 0; --rank)
      rest &= rest - 1;
    return __ffs(rest) - 1;
  }

  unsigned __members;
};

/// A block, or some lanes of a warp.
class thread_group {
public:
  thread_group(const thread_block &) : __members(0) {}
  template <typename Group> thread_group(const __lanes<Group> &group) : __members(group.__self().__mask()) {}
  unsigned size() const { return __members ? coalesced_group(__members).size() : thread_block::size(); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const {
    return __members ? coalesced_group(__members).thread_rank() : thread_block::thread_rank();
  }
  void sync() const { __members ? __syncwarp(__members) : __syncthreads(); }

private:
  unsigned __members;
};

inline thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};
template <unsigned Size> thread_block this_thread_block(block_tile_memory<Size> &) { return {}; }
inline grid_group this_grid() { return {}; }
inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(1); }
template <typename Group, typename Label> coalesced_group labeled_partition(const Group &group, Label label) {
  return coalesced_group(__match_any_sync(group.__mask(), label));
}
template <typename Group> coalesced_group binary_partition(const Group &group, bool side) {
  return labeled_partition(group, int(side));
}
template <unsigned Size, typename Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent.size());
}
inline thread_group tiled_partition(const thread_block &, unsigned size) { return coalesced_group(__tile_mask(size)); }
template <typename Group> void sync(const Group &group) { group.sync(); }
template <typename Group> auto thread_rank(const Group &group) { return group.thread_rank(); }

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

template <typename Group, typename T, typename Op = plus<T>> T inclusive_scan(const Group &group, T value, Op op = {}) {
  for (unsigned by = 1; by < group.size(); by *= 2)
    if (const T lower = group.shfl_up(value, by); group.thread_rank() >= by)
      value = op(lower, value);
  return value;
}
template <typename Group, typename T, typename Op = plus<T>> T exclusive_scan(const Group &group, T value, Op op = {}) {
  const T lower = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() == 0 ? T{} : lower;
}
template <typename Group, typename T, typename Op> T reduce(const Group &group, T value, Op op) {
  return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

} // namespace cooperative_groups

#pragma clang force_cuda_host_device end

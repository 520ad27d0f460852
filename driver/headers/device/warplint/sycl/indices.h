// Ranges, ids and items. The last dimension is `x`, which runs along the lanes.
namespace sycl {
namespace __gpu = ::__warplint;
using std::size_t;

enum class memory_order { relaxed, acquire, release, acq_rel, seq_cst };
enum class memory_scope { work_item, sub_group, work_group, device, system };
constexpr auto memory_order_relaxed = memory_order::relaxed, memory_order_acquire = memory_order::acquire,
               memory_order_release = memory_order::release, memory_order_acq_rel = memory_order::acq_rel,
               memory_order_seq_cst = memory_order::seq_cst;
constexpr auto memory_scope_work_item = memory_scope::work_item, memory_scope_sub_group = memory_scope::sub_group,
               memory_scope_work_group = memory_scope::work_group, memory_scope_device = memory_scope::device,
               memory_scope_system = memory_scope::system;
namespace access {
enum class fence_space { local_space, global_space, global_and_local };
}

template <int N> struct __axes;
template <> struct __axes<1> {
  constexpr __axes(size_t x = 0) : x(x) {}
  __WARPLINT_READ constexpr size_t get(int) const { return x; }
  __WARPLINT_READ constexpr size_t operator[](int) const { return x; }
  __WARPLINT_READ constexpr size_t &operator[](int) { return x; }
  __WARPLINT_READ constexpr size_t size() const { return x; }
  __WARPLINT_READ constexpr __gpu::dim3 __dim() const { return __gpu::dim3(x); }
  size_t __within(const __axes &) const { return x; }
  static __axes __of(const __gpu::dim3 &v) { return {v.x}; }
  static __axes __global() { return {__gpu::globalX()}; }
  size_t x;
};
template <> struct __axes<2> {
  constexpr __axes() : y(0), x(0) {}
  constexpr __axes(size_t y, size_t x) : y(y), x(x) {}
  __WARPLINT_READ constexpr size_t get(int axis) const { return axis == 0 ? y : x; }
  __WARPLINT_READ constexpr size_t operator[](int axis) const { return axis == 0 ? y : x; }
  __WARPLINT_READ constexpr size_t &operator[](int axis) { return axis == 0 ? y : x; }
  __WARPLINT_READ constexpr size_t size() const { return y * x; }
  __WARPLINT_READ constexpr __gpu::dim3 __dim() const { return __gpu::dim3(x, y); }
  size_t __within(const __axes &all) const { return y * all.x + x; }
  static __axes __of(const __gpu::dim3 &v) { return {v.y, v.x}; }
  static __axes __global() { return {__gpu::globalY(), __gpu::globalX()}; }
  size_t y, x;
};
template <> struct __axes<3> {
  constexpr __axes() : z(0), y(0), x(0) {}
  constexpr __axes(size_t z, size_t y, size_t x) : z(z), y(y), x(x) {}
  __WARPLINT_READ constexpr size_t get(int axis) const { return axis == 0 ? z : axis == 1 ? y : x; }
  __WARPLINT_READ constexpr size_t operator[](int axis) const { return axis == 0 ? z : axis == 1 ? y : x; }
  __WARPLINT_READ constexpr size_t &operator[](int axis) { return axis == 0 ? z : axis == 1 ? y : x; }
  __WARPLINT_READ constexpr size_t size() const { return z * y * x; }
  __WARPLINT_READ constexpr __gpu::dim3 __dim() const { return __gpu::dim3(x, y, z); }
  size_t __within(const __axes &all) const { return (z * all.y + y) * all.x + x; }
  static __axes __of(const __gpu::dim3 &v) { return {v.z, v.y, v.x}; }
  static __axes __global() { return {__gpu::globalZ(), __gpu::globalY(), __gpu::globalX()}; }
  size_t z, y, x;
};

#define __WARPLINT_AXES(name)                                                                                          \
  template <int N = 1> struct name : __axes<N> {                                                                       \
    static constexpr int dimensions = N;                                                                               \
    constexpr name() : __axes<N>() {}                                                                                  \
    template <int M = N, std::enable_if_t<M == 1, int> = 0> constexpr name(size_t x) : __axes<N>(x) {}                 \
    constexpr name(size_t y, size_t x) : __axes<N>(y, x) {}                                                            \
    constexpr name(size_t z, size_t y, size_t x) : __axes<N>(z, y, x) {}                                               \
    constexpr name(const __axes<N> &axes) : __axes<N>(axes) {}                                                         \
    __WARPLINT_MEMBERS_OF_##name                                                                                       \
  };                                                                                                                   \
  name(size_t) -> name<1>;                                                                                             \
  name(size_t, size_t) -> name<2>;                                                                                     \
  name(size_t, size_t, size_t) -> name<3>;
struct __no_number {};
#define __WARPLINT_MEMBERS_OF_range
#define __WARPLINT_MEMBERS_OF_id                                                                                       \
  constexpr operator std::conditional_t<N == 1, size_t, __no_number>() const { return this->x; }
__WARPLINT_AXES(range)
__WARPLINT_AXES(id)

// An id of one dimension takes part in arithmetic as a number.
#define __WARPLINT_EACH_AXIS(op)                                                                                       \
  constexpr range<1> operator op(const range<1> &a, const range<1> &b) { return range<1>(a.x op b.x); }                \
  template <template <int> class T> constexpr T<2> operator op(const T<2> &a, const __axes<2> &b) {                    \
    return T<2>(a.y op b.y, a.x op b.x);                                                                               \
  }                                                                                                                    \
  template <template <int> class T> constexpr T<3> operator op(const T<3> &a, const __axes<3> &b) {                    \
    return T<3>(a.z op b.z, a.y op b.y, a.x op b.x);                                                                   \
  }
__WARPLINT_EACH_AXIS(+)
__WARPLINT_EACH_AXIS(-)
__WARPLINT_EACH_AXIS(*)
__WARPLINT_EACH_AXIS(/)
__WARPLINT_EACH_AXIS(%)

template <int N = 1> struct nd_range {
  nd_range(range<N> global, range<N> local, id<N> offset = {}) : __global(global), __local(local) {}
  __WARPLINT_READ range<N> get_global_range() const { return __global; }
  __WARPLINT_READ range<N> get_local_range() const { return __local; }
  __WARPLINT_READ range<N> get_group_range() const { return __global / __local; }
  range<N> __global, __local;
};

template <int N = 1, bool HasOffset = true> struct item : id<N> {
  explicit item(const __axes<N> &all) : id<N>(__axes<N>::__global()), __all(all) {}
  item(const item<N, !HasOffset> &other) : id<N>(other), __all(other.__all) {}
  id<N> get_id() const { return *this; }
  size_t get_id(int axis) const { return this->get(axis); }
  range<N> get_range() const { return __all; }
  size_t get_range(int axis) const { return __all.get(axis); }
  size_t get_linear_id() const { return this->__within(__all); }
  __axes<N> __all;
};

#define __WARPLINT_INDEX(Type, name, value)                                                                            \
  static Type<N> name() { return value; }                                                                              \
  static size_t name(int axis) { return name().get(axis); }

template <int N = 1> struct group {
  static constexpr int dimensions = N;
  static constexpr memory_scope fence_scope = memory_scope::work_group;
  __WARPLINT_INDEX(id, get_group_id, __axes<N>::__of(__gpu::blockIdx))
  __WARPLINT_INDEX(id, get_id, get_group_id())
  __WARPLINT_INDEX(id, get_local_id, __axes<N>::__of(__gpu::threadIdx))
  __WARPLINT_INDEX(range, get_group_range, __axes<N>::__of(__gpu::gridDim))
  __WARPLINT_INDEX(range, get_local_range, __axes<N>::__of(__gpu::blockDim))
  __WARPLINT_INDEX(range, get_max_local_range, get_local_range())
  size_t operator[](int axis) const { return get_group_id(axis); }
  static size_t get_group_linear_id() { return get_group_id().__within(get_group_range()); }
  static size_t get_local_linear_id() { return get_local_id().__within(get_local_range()); }
  static size_t get_group_linear_range() { return get_group_range().size(); }
  static size_t get_local_linear_range() { return get_local_range().size(); }
  static bool leader() { return get_local_linear_id() == 0; }
  static void __barrier() { __gpu::__syncthreads(); }
};

struct sub_group {
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;
  static uint32_t get_local_linear_id() { return __gpu::__warplint_lane(); }
  static uint32_t get_local_linear_range() { return __gpu::__warplint_width(); }
  uint32_t get_group_linear_id() const { return __rank / __gpu::__warplint_width(); }
  uint32_t get_group_linear_range() const { return __gpu::blocksFor(__size, __gpu::__warplint_width()); }
  static id<1> get_local_id() { return get_local_linear_id(); }
  static range<1> get_local_range() { return __gpu::__warplint_width(); }
  static range<1> get_max_local_range() { return __gpu::__warplint_width(); }
  id<1> get_group_id() const { return get_group_linear_id(); }
  range<1> get_group_range() const { return get_group_linear_range(); }
  static bool leader() { return get_local_linear_id() == 0; }
  static void barrier(access::fence_space = {}) { __barrier(); }
  static void __barrier() { __gpu::__syncwarp(); }

  /// Within the work-group, and of it.
  size_t __rank, __size;
};

template <int N = 1> struct nd_item : private group<N> {
  using group<N>::dimensions, group<N>::get_local_id, group<N>::get_local_range, group<N>::get_group_range,
      group<N>::get_local_linear_id, group<N>::get_group_linear_id;
  __WARPLINT_INDEX(id, get_global_id, __axes<N>::__global())
  __WARPLINT_INDEX(range, get_global_range, get_group_range() * get_local_range())
  static size_t get_global_linear_id() { return get_global_id().__within(get_global_range()); }
  static sycl::group<N> get_group() { return {}; }
  static size_t get_group(int axis) { return sycl::group<N>::get_group_id(axis); }
  static sub_group get_sub_group() { return {get_local_linear_id(), get_local_range().size()}; }
  static nd_range<N> get_nd_range() { return {get_global_range(), get_local_range()}; }
  static void barrier(access::fence_space = {}) { __gpu::__syncthreads(); }
  static void mem_fence(access::fence_space = {}) {}
};

namespace ext::oneapi {
using sycl::sub_group;
namespace this_work_item {
template <int N> nd_item<N> get_nd_item() { return {}; }
template <int N> group<N> get_work_group() { return {}; }
inline sub_group get_sub_group() { return nd_item<3>::get_sub_group(); }
} // namespace this_work_item
} // namespace ext::oneapi

} // namespace sycl

// Pointers, buffers, accessors and atomics.
namespace sycl {

enum class access_mode { read, write, read_write, discard_write, discard_read_write, atomic };
enum class target { device, host_task, global_buffer = device, constant_buffer = 2, local, host_buffer };
namespace access {
using mode = access_mode;
using sycl::target;
enum class placeholder { false_t, true_t };
enum class address_space { global_space, local_space, constant_space, private_space, generic_space };
enum class decorated { no, yes, legacy };
} // namespace access
template <access_mode> struct mode_tag_t {};
constexpr mode_tag_t<access_mode::read> read_only;
constexpr mode_tag_t<access_mode::write> write_only;
constexpr mode_tag_t<access_mode::read_write> read_write;

template <typename T, access::address_space = access::address_space::generic_space,
          access::decorated = access::decorated::legacy>
struct multi_ptr {
  multi_ptr(T *pointer = nullptr) : __pointer(pointer) {}
  template <typename U, access::address_space Space, access::decorated Decorated>
  multi_ptr(multi_ptr<U, Space, Decorated> other) : __pointer(other.__pointer) {}
  T *get() const { return __pointer; }
  T *get_raw() const { return __pointer; }
  T *operator->() const { return __pointer; }
  operator T *() const { return __pointer; }
  template <typename Offset> multi_ptr operator+(Offset offset) const { return __pointer + offset; }
  template <typename Offset> multi_ptr &operator+=(Offset offset) { return *this = *this + offset; }
  T *__pointer;
};
template <typename T, access::decorated = access::decorated::legacy> using global_ptr = multi_ptr<T>;
template <typename T, access::decorated = access::decorated::legacy> using local_ptr = multi_ptr<T>;
template <typename T, access::decorated = access::decorated::legacy> using private_ptr = multi_ptr<T>;
template <access::address_space Space, access::decorated Decorated, typename T>
multi_ptr<T, Space, Decorated> address_space_cast(T *pointer) {
  return pointer;
}

template <typename T> struct __global_memory {
  T *__warplint_data;
};
template <typename T> struct __local_memory {
  T *__warplint_data __attribute__((annotate("warplint.local")));
};

template <typename T> struct __plane {
  T *operator[](size_t row) const { return data + row * width; }
  T *data;
  size_t width;
};

/// A row-major array.
template <typename T, int N, typename Memory> struct __array : Memory {
  using value_type = T;
  __array(const sycl::range<N> &range) : range(range) {}
  template <typename Index> decltype(auto) operator[](const Index &index) const {
    if constexpr (std::is_base_of_v<__axes<N>, Index>)
      return begin()[index.__within(range)];
    else if constexpr (N == 1)
      return begin()[index];
    else if constexpr (N == 2)
      return begin() + index * range.x;
    else
      return __plane<T>{begin() + index * range.y * range.x, range.x};
  }
  T &operator[](const id<N> &index) const { return begin()[index.__within(range)]; }
  T *begin() const { return this->__warplint_data; }
  T *end() const { return begin() + size(); }
  multi_ptr<T> get_pointer() const { return begin(); }
  template <access::decorated> multi_ptr<T> get_multi_ptr() const { return begin(); }
  __WARPLINT_READ sycl::range<N> get_range() const { return range; }
  __WARPLINT_READ size_t size() const { return range.size(); }
  sycl::range<N> range;
};
template <typename T, typename Memory> struct __array<T, 0, Memory> : Memory {
  operator T &() const { return *this->__warplint_data; }
  const __array &operator=(const T &value) const { return *this->__warplint_data = value, *this; }
};

template <typename T, int N = 1> struct local_accessor : __array<T, N, __local_memory<T>> {
  local_accessor(const range<N> &extents, const handler &, const property_list & = {})
      : __array<T, N, __local_memory<T>>(extents) {}
};
template <typename T> struct local_accessor<T, 0> : __array<T, 0, __local_memory<T>> {
  local_accessor(const handler &) {}
  using __array<T, 0, __local_memory<T>>::operator=;
};

template <typename T, int N = 1, typename Allocator = void> struct buffer;

template <typename T, int N = 1, access_mode = access_mode::read_write, target Target = target::device,
          access::placeholder = access::placeholder::false_t>
struct accessor : __array<T, N, std::conditional_t<Target == target::local, __local_memory<T>, __global_memory<T>>> {
  template <typename U, typename... Rest>
  accessor(const buffer<U, N> &whole, const Rest &...) : accessor::__array(whole.__range) {}
  accessor(const range<N> &extents, const handler &) : accessor::__array(extents) {}
  template <typename U, access_mode Mode> accessor(const accessor<U, N, Mode> &other) : accessor::__array(other.range) {
    this->__warplint_data = other.__warplint_data;
  }
};
template <typename T, int N, typename... Rest> accessor(buffer<T, N> &, Rest &&...) -> accessor<T, N>;

template <typename T, int N = 1, access_mode = access_mode::read_write> struct host_accessor : accessor<T, N> {
  using accessor<T, N>::accessor;
};
template <typename T, int N, typename... Rest> host_accessor(buffer<T, N> &, Rest &&...) -> host_accessor<T, N>;

template <typename T, int N, typename Allocator> struct buffer {
  buffer(const range<N> &extents, const property_list & = {}) : __range(extents) {}
  buffer(const T *, const range<N> &extents, const property_list & = {}) : __range(extents) {}
  template <typename Iterator, typename = typename std::iterator_traits<Iterator>::pointer> buffer(Iterator, Iterator);
  template <typename Container, typename = typename Container::iterator> buffer(Container &);
  template <access_mode Mode = access_mode::read_write, target Target = target::device, typename... Rest>
  __WARPLINT_READ accessor<T, N, Mode, Target> get_access(const Rest &...) const {
    return accessor<T, N, Mode, Target>(*this);
  }
  template <typename... Rest> host_accessor<T, N> get_host_access(const Rest &...) const;
  template <typename U, int M = N> buffer<U, M> reinterpret(range<M> = {}) const;
  template <typename Where = void *> void set_final_data(Where = {});
  __WARPLINT_READ range<N> get_range() const { return __range; }
  __WARPLINT_READ size_t size() const { return __range.size(); }
  size_t byte_size() const;
  buffer(const buffer &) = default;
  buffer &operator=(const buffer &);
  const range<N> __range;
};
template <typename T, int N> buffer(const T *, const range<N> &, const property_list & = {}) -> buffer<T, N>;
template <typename Container> buffer(Container &) -> buffer<typename Container::value_type>;

#define __WARPLINT_ALLOCATOR(kind)                                                                                     \
  template <typename T = void, typename... Rest> T *malloc_##kind(size_t, const Rest &...);                            \
  template <typename T = void, typename... Rest> T *aligned_alloc_##kind(size_t, size_t, const Rest &...);
__WARPLINT_ALLOCATOR(device)
__WARPLINT_ALLOCATOR(shared)
__WARPLINT_ALLOCATOR(host)
template <typename Owner> void free(const void *, const Owner &);

template <typename T, memory_order = memory_order::relaxed, memory_scope = memory_scope::device,
          access::address_space = access::address_space::generic_space>
struct atomic_ref {
  explicit atomic_ref(T &object) : __object(&object) {}
#define __WARPLINT_UPDATE(name, builtin)                                                                               \
  T name(T value, memory_order = {}, memory_scope = {}) const { return __gpu::builtin(__object, value); }
  __WARPLINT_UPDATE(fetch_add, atomicAdd)
  __WARPLINT_UPDATE(fetch_min, atomicExch)
  __WARPLINT_UPDATE(fetch_max, atomicExch)
  __WARPLINT_UPDATE(fetch_and, atomicExch)
  __WARPLINT_UPDATE(fetch_or, atomicExch)
  __WARPLINT_UPDATE(fetch_xor, atomicExch)
  __WARPLINT_UPDATE(exchange, atomicExch)
  T fetch_sub(T value, memory_order = {}, memory_scope = {}) const { return fetch_add(-value); }
  template <typename... Orders> bool compare_exchange_strong(T &expected, T desired, Orders...) const {
    const T wanted = expected;
    return (expected = exchange(desired)) == wanted;
  }
  template <typename... Orders> bool compare_exchange_weak(T &expected, T desired, Orders...) const {
    return compare_exchange_strong(expected, desired);
  }
  T load(memory_order = {}, memory_scope = {}) const { return *(volatile T *)__object; }
  void store(T value, memory_order = {}, memory_scope = {}) const { *(volatile T *)__object = value; }
  operator T() const { return load(); }
  T operator=(T value) const { return store(value), value; }
  T operator+=(T value) const { return fetch_add(value) + value; }
  T operator-=(T value) const { return fetch_sub(value) - value; }
  T operator&=(T value) const { return fetch_and(value) & value; }
  T operator|=(T value) const { return fetch_or(value) | value; }
  T operator^=(T value) const { return fetch_xor(value) ^ value; }
  T operator++() const { return *this += 1; }
  T operator--() const { return *this -= 1; }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
  T *__object;
};
inline void atomic_fence(memory_order, memory_scope) {}

namespace ext::oneapi {
/// Each call has memory of its own.
template <int Call> struct __call {
  template <typename T, typename Group> static multi_ptr<T> __memory(Group) {
    [[clang::annotate("warplint.shared")]] static T group_local;
    return &group_local;
  }
};
#define group_local_memory_for_overwrite __call<__COUNTER__>::template __memory
#define group_local_memory __call<__COUNTER__>::template __memory

namespace experimental {
template <typename T, typename Properties = void> struct device_global {
  T &get() const { return const_cast<T &>(__warplint_data); }
  operator T &() const { return get(); }
  auto &operator[](ptrdiff_t index) const { return get()[index]; }
  T __warplint_data;
};
namespace cuda {
template <typename T> T ldg(const T *pointer) { return *pointer; }
} // namespace cuda
} // namespace experimental
} // namespace ext::oneapi

} // namespace sycl

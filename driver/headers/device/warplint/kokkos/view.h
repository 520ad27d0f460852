// Views of up to six dimensions, and their layouts.
namespace Kokkos {

enum MemoryTraitsFlags { Unmanaged = 1, RandomAccess = 2, Atomic = 4, Restrict = 8, Aligned = 16 };
struct __traits {};
template <unsigned Flags> struct MemoryTraits : __traits {
  static constexpr bool is_atomic = Flags & Atomic;
};
using MemoryUnmanaged = MemoryTraits<Unmanaged>;
using MemoryRandomAccess = MemoryTraits<Unmanaged | RandomAccess>;

/// A label, or the properties of an allocation.
struct __label {
  __label(const char *) {}
  __label(const std::string &) {}
};
using ViewAllocateWithoutInitializing = __label;
constexpr struct {
} WithoutInitializing;
template <typename... Properties> __label view_alloc(const Properties &...);

/// `double **[3]` has two extents that are given at run time, and then one that is not.
template <typename T> struct __shape {
  using value = T;
  static constexpr int given = 0;
};
template <typename T> struct __shape<T *> : __shape<T> {
  static constexpr int given = __shape<T>::given + 1;
};
template <typename T, size_t N> struct __shape<T[N]> : __shape<T> {};

template <typename T> struct __atomic_element {
  void operator+=(T value) const { __gpu::atomicAdd(address, value); }
  void operator-=(T value) const { __gpu::atomicAdd(address, -value); }
  T operator++(int) const { return __gpu::atomicAdd(address, 1); }
  T operator++() const { return __gpu::atomicAdd(address, 1) + 1; }
  void operator=(T value) const { *address = value; }
  operator T() const { return *address; }
  T *address;
};

template <typename Data, typename... Properties> struct View {
  using data_type = Data;
  using value_type = typename __shape<Data>::value;
  using non_const_value_type = std::remove_const_t<value_type>;
  using size_type = size_t;
  using memory_space = typename __find<__space, DefaultExecutionSpace, Properties...>::type;
  using execution_space = memory_space;
  using device_type = memory_space;
  using array_layout = typename __find<__layout, typename memory_space::array_layout, Properties...>::type;
  using HostMirror = View<Data, array_layout, HostSpace>;
  using host_mirror_type = HostMirror;
  using const_type = View;
  static constexpr int __given = __shape<Data>::given;
  static constexpr std::integral_constant<size_t, __given + std::rank_v<Data>> rank{};

  View() = default;
#define __WARPLINT_EXTENTS size_t n0 = 1, size_t n1 = 1, size_t n2 = 1, size_t n3 = 1, size_t n4 = 1, size_t n5 = 1
  explicit View(const __label &, __WARPLINT_EXTENTS)
      : extent0(n0), extent1(n1), extent2(n2), extent3(n3), extent4(n4), extent5(n5) {}
  explicit View(value_type *data, __WARPLINT_EXTENTS)
      : __warplint_data(data), extent0(n0), extent1(n1), extent2(n2), extent3(n3), extent4(n4), extent5(n5) {}
  explicit View(const __scratch &scratch, __WARPLINT_EXTENTS) : View((value_type *)nullptr, n0, n1, n2, n3, n4, n5) {
    __warplint_data = (value_type *)scratch.get_shmem(size() * sizeof(value_type));
  }
  template <typename Other, typename... Its>
  View(const View<Other, Its...> &other)
      : View(other.data(), other.extent(0), other.extent(1), other.extent(2), other.extent(3), other.extent(4),
             other.extent(5)) {
    if constexpr (std::is_same_v<array_layout, LayoutStride>)
      for (int axis = 0; axis < int(rank); ++axis)
        strides[axis] = other.stride(axis);
  }
  static size_t shmem_size(__WARPLINT_EXTENTS) { return n0 * n1 * n2 * n3 * n4 * n5 * sizeof(value_type); }

  template <int Axis> __WARPLINT_READ size_t __extent(size_t given) const {
    return Axis < __given ? given : Axis < rank ? std::extent_v<Data, (Axis < __given ? 0 : Axis - __given)> : 1;
  }
  __WARPLINT_READ size_t extent(int axis) const {
    return axis == 0   ? __extent<0>(extent0)
           : axis == 1 ? __extent<1>(extent1)
           : axis == 2 ? __extent<2>(extent2)
           : axis == 3 ? __extent<3>(extent3)
           : axis == 4 ? __extent<4>(extent4)
                       : __extent<5>(extent5);
  }
  __WARPLINT_READ int extent_int(int axis) const { return extent(axis); }
  __WARPLINT_READ size_t size() const { return extent(0) * extent(1) * extent(2) * extent(3) * extent(4) * extent(5); }
  __WARPLINT_READ size_t span() const { return size(); }
  __WARPLINT_READ value_type *data() const { return __warplint_data; }
  size_t stride(int axis) const {
    if constexpr (std::is_same_v<array_layout, LayoutStride>)
      return strides[axis];
    else if constexpr (std::is_same_v<array_layout, LayoutLeft>)
      return __product(0, axis);
    else
      return __product(axis + 1, rank.value);
  }
  size_t __product(int first, int end) const { return __product(std::make_index_sequence<rank.value>(), first, end); }
  template <size_t... Axes> size_t __product(std::index_sequence<Axes...>, size_t first, size_t end) const {
    return (1 * ... * (first <= Axes && Axes < end ? extent(Axes) : 1));
  }
  std::string label() const;
  bool is_allocated() const;

  template <size_t... Axes, typename... Indices>
  value_type *__address(std::index_sequence<Axes...>, Indices... indices) const {
    return __warplint_data + (0 + ... + (indices * stride(Axes)));
  }
  template <typename... Indices> decltype(auto) operator()(Indices... indices) const {
    value_type *address = __address(std::index_sequence_for<Indices...>(), indices...);
    if constexpr (__find<__traits, MemoryTraits<0>, Properties...>::type::is_atomic)
      return __atomic_element<value_type>{address};
    else
      return *address;
  }
  template <typename Index> decltype(auto) operator[](Index index) const { return (*this)(index); }

  value_type *__warplint_data;
  size_t extent0, extent1, extent2, extent3, extent4, extent5;
  std::conditional_t<std::is_same_v<array_layout, LayoutStride>, size_t[6], __layout> strides;
};

struct ALL_t {
  constexpr ALL_t operator()() const { return {}; }
};
constexpr ALL_t ALL;

template <typename T, int Rank> struct __data {
  using type = typename __data<T *, Rank - 1>::type;
};
template <typename T> struct __data<T, 0> {
  using type = T;
};

template <typename Whole, typename... Slices> auto subview(const Whole &whole, Slices... slices) {
  constexpr bool kept[] = {!std::is_integral_v<Slices>...};
  constexpr int rank = (0 + ... + !std::is_integral_v<Slices>);
  using Layout = typename Whole::array_layout;
  constexpr bool isContiguous = rank == 1 && kept[std::is_same_v<Layout, LayoutLeft> ? 0 : sizeof...(Slices) - 1];
  View<typename __data<typename Whole::value_type, rank>::type, std::conditional_t<isContiguous, Layout, LayoutStride>>
      part(whole.data());
  size_t *const extents[] = {&part.extent0, &part.extent1, &part.extent2, &part.extent3, &part.extent4, &part.extent5};
  int axis = 0, next = 0;
  const auto take = [&](auto slice) {
    if constexpr (std::is_integral_v<decltype(slice)>) {
      part.__warplint_data += slice * whole.stride(axis);
    } else {
      if constexpr (std::is_same_v<decltype(slice), ALL_t>) {
        *extents[next] = whole.extent(axis);
      } else {
        *extents[next] = slice.second - slice.first;
        part.__warplint_data += slice.first * whole.stride(axis);
      }
      if constexpr (std::is_array_v<decltype(part.strides)>)
        part.strides[next] = whole.stride(axis);
      ++next;
    }
    ++axis;
  };
  (take(slices), ...);
  return part;
}

template <typename V> typename V::HostMirror create_mirror(const V &);
template <typename V> typename V::HostMirror create_mirror_view(const V &);
template <typename Space, typename V> V create_mirror_view(const Space &, const V &);
template <typename Space, typename V> V create_mirror_view_and_copy(const Space &, const V &);
template <typename... Operands> void deep_copy(Operands &&...);
template <typename... Operands> void resize(Operands &&...);
template <typename... Operands> void realloc(Operands &&...);

} // namespace Kokkos

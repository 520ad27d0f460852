// Scalar and vector types.
namespace sycl {

using half = _Float16;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
namespace ext::oneapi {
using bfloat16 = __bf16;
}
enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

template <typename To, typename From> constexpr To bit_cast(const From &from) { return __builtin_bit_cast(To, from); }

template <typename T> using __scalar = std::enable_if_t<!std::is_class_v<T>, int>;

template <typename T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) vec {
  using element_type = T;
  using value_type = T;
  vec() = default;
  template <typename U, __scalar<U> = 0> constexpr vec(U all) : __v{} {
    for (int i = 0; i < N; ++i)
      __v[i] = T(all);
  }
  template <typename... Parts, std::enable_if_t<(sizeof...(Parts) > 1), int> = 0>
  constexpr vec(Parts... parts) : __v{} {
    int next = 0;
    (__append(next, parts), ...);
  }
  constexpr operator std::conditional_t<N == 1, T, __no_number>() const { return __v[0]; }

  static constexpr size_t size() { return N; }
  constexpr T &operator[](int i) { return __v[i]; }
  constexpr const T &operator[](int i) const { return __v[i]; }
#define __WARPLINT_ELEMENT(name, i)                                                                                    \
  constexpr T &name() { return __v[i]; }                                                                               \
  constexpr const T &name() const { return __v[i]; }
#define __WARPLINT_ELEMENTS(a, b, c, d, first)                                                                         \
  __WARPLINT_ELEMENT(a, first)                                                                                         \
  __WARPLINT_ELEMENT(b, first + 1) __WARPLINT_ELEMENT(c, first + 2) __WARPLINT_ELEMENT(d, first + 3)
  __WARPLINT_ELEMENTS(x, y, z, w, 0)
  __WARPLINT_ELEMENTS(r, g, b, a, 0)
  __WARPLINT_ELEMENTS(s0, s1, s2, s3, 0)
  __WARPLINT_ELEMENTS(s4, s5, s6, s7, 4)
  __WARPLINT_ELEMENTS(s8, s9, sA, sB, 8)
  __WARPLINT_ELEMENTS(sC, sD, sE, sF, 12)

  template <int... Picked> vec<T, sizeof...(Picked)> swizzle() const { return {__v[Picked]...}; }
  template <typename Other> Other as() const { return bit_cast<Other>(*this); }
  template <typename U, rounding_mode = rounding_mode::automatic> vec<U, N> convert() const {
    const vec whole = *this;
    return vec<U, N>::__from([&](int i) { return whole[i]; });
  }
  template <typename Pointer> void load(size_t index, Pointer from) {
    *this = __from([&](int i) { return from[index * N + i]; });
  }
  template <typename Pointer> void store(size_t index, Pointer to) const {
    for (int i = 0; i < N; ++i)
      to[index * N + i] = __v[i];
  }

#define __WARPLINT_ELEMENTWISE(Result, op)                                                                             \
  friend Result operator op(vec a, vec b) {                                                                            \
    return Result::__from([&](int i) { return a[i] op b[i]; });                                                        \
  }                                                                                                                    \
  template <typename U, __scalar<U> = 0> friend Result operator op(vec a, U b) { return a op vec(b); }                 \
  template <typename U, __scalar<U> = 0> friend Result operator op(U a, vec b) { return vec(a) op b; }
#define __WARPLINT_VECTOR_ARITHMETIC(op)                                                                               \
  __WARPLINT_ELEMENTWISE(vec, op)                                                                                      \
  vec &operator op## = (vec other) { return *this = *this op other; }
  using __truths = vec<int, N>;
  __WARPLINT_VECTOR_ARITHMETIC(+)
  __WARPLINT_VECTOR_ARITHMETIC(-)
  __WARPLINT_VECTOR_ARITHMETIC(*)
  __WARPLINT_VECTOR_ARITHMETIC(/)
  __WARPLINT_VECTOR_ARITHMETIC(%)
  __WARPLINT_VECTOR_ARITHMETIC(&)
  __WARPLINT_VECTOR_ARITHMETIC(|)
  __WARPLINT_VECTOR_ARITHMETIC(^)
  __WARPLINT_VECTOR_ARITHMETIC(<<)
  __WARPLINT_VECTOR_ARITHMETIC(>>)
  __WARPLINT_ELEMENTWISE(__truths, ==)
  __WARPLINT_ELEMENTWISE(__truths, !=)
  __WARPLINT_ELEMENTWISE(__truths, <)
  __WARPLINT_ELEMENTWISE(__truths, <=)
  __WARPLINT_ELEMENTWISE(__truths, >)
  __WARPLINT_ELEMENTWISE(__truths, >=)
  friend vec operator-(vec a) { return 0 - a; }
  friend vec operator~(vec a) { return a ^ -1; }

  template <typename Element> static vec __from(Element element) {
    vec made;
    for (int i = 0; i < N; ++i)
      made.__v[i] = T(element(i));
    return made;
  }
  constexpr void __append(int &next, T part) { __v[next++] = part; }
  template <int M> constexpr void __append(int &next, vec<T, M> part) {
    for (int i = 0; i < M; ++i)
      __v[next++] = part[i];
  }

  T __v[N];
};
template <typename T, typename... Rest> vec(T, Rest...) -> vec<T, sizeof...(Rest) + 1>;

template <typename T, size_t N> struct marray : std::array<T, N> {};

#define __WARPLINT_SYCL_VECTORS(name, T)                                                                               \
  using name##2 = vec<T, 2>;                                                                                           \
  using name##3 = vec<T, 3>;                                                                                           \
  using name##4 = vec<T, 4>;                                                                                           \
  using name##8 = vec<T, 8>;                                                                                           \
  using name##16 = vec<T, 16>;
__WARPLINT_SYCL_VECTORS(char, int8_t)
__WARPLINT_SYCL_VECTORS(uchar, uint8_t)
__WARPLINT_SYCL_VECTORS(short, int16_t)
__WARPLINT_SYCL_VECTORS(ushort, uint16_t)
__WARPLINT_SYCL_VECTORS(int, int32_t)
__WARPLINT_SYCL_VECTORS(uint, uint32_t)
__WARPLINT_SYCL_VECTORS(long, int64_t)
__WARPLINT_SYCL_VECTORS(ulong, uint64_t)
__WARPLINT_SYCL_VECTORS(half, half)
__WARPLINT_SYCL_VECTORS(float, float)
__WARPLINT_SYCL_VECTORS(double, double)

} // namespace sycl

// The built-in functions. One with no body is modelled by its name, or taken as pure.
namespace sycl {

#define __WARPLINT_OF_ONE(name)                                                                                        \
  template <typename T, __scalar<T> = 0> T name(T);                                                                    \
  template <typename T, int N> vec<T, N> name(vec<T, N> a) {                                                           \
    return vec<T, N>::__from([&](int i) { return name(a[i]); });                                                       \
  }
#define __WARPLINT_OF_TWO(name)                                                                                        \
  template <typename T, typename U, __scalar<T> = 0> T name(T, U);                                                     \
  template <typename T, int N, typename U> vec<T, N> name(vec<T, N> a, U b) {                                          \
    return vec<T, N>::__from([&](int i) { return name(a[i], vec<T, N>(b)[i]); });                                      \
  }
#define __WARPLINT_FOUR(each, a, b, c, d) each(a) each(b) each(c) each(d)
#define __WARPLINT_FAST_FUNCTIONS                                                                                      \
  __WARPLINT_FOUR(__WARPLINT_OF_ONE, sin, cos, tan, exp)                                                               \
  __WARPLINT_FOUR(__WARPLINT_OF_ONE, exp2, exp10, log, log2)                                                           \
  __WARPLINT_FOUR(__WARPLINT_OF_ONE, log10, sqrt, rsqrt, recip)                                                        \
  __WARPLINT_OF_TWO(powr) __WARPLINT_OF_TWO(divide)

__WARPLINT_FAST_FUNCTIONS;
__WARPLINT_FOUR(__WARPLINT_OF_ONE, asin, acos, atan, cbrt);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, sinh, cosh, tanh, sign);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, asinh, acosh, atanh, logb);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, sinpi, cospi, tanpi, expm1);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, erf, erfc, lgamma, tgamma);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, floor, ceil, round, rint);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, trunc, fabs, abs, log1p);
__WARPLINT_FOUR(__WARPLINT_OF_ONE, clz, ctz, popcount, normalize);
__WARPLINT_OF_ONE(degrees);
__WARPLINT_OF_ONE(radians);
__WARPLINT_FOUR(__WARPLINT_OF_TWO, min, max, fmin, fmax);
__WARPLINT_FOUR(__WARPLINT_OF_TWO, pow, pown, rootn, atan2);
__WARPLINT_FOUR(__WARPLINT_OF_TWO, fmod, remainder, hypot, copysign);
__WARPLINT_FOUR(__WARPLINT_OF_TWO, ldexp, fdim, nextafter, step);
__WARPLINT_FOUR(__WARPLINT_OF_TWO, mul_hi, rotate, abs_diff, hadd);
__WARPLINT_FOUR(__WARPLINT_OF_TWO, add_sat, sub_sat, rhadd, cross);
namespace native {
__WARPLINT_FAST_FUNCTIONS
}
namespace half_precision = native;

template <typename T> bool isnan(T);
template <typename T> bool isinf(T);
template <typename T> bool isfinite(T);
template <typename T> bool signbit(T);
template <typename T> int ilogb(T);
template <typename T, typename U> T mul24(T a, U b) { return a * b; }
template <typename T, typename U, typename V> T mad24(T a, U b, V c) { return a * b + c; }
template <typename T, typename U, typename V> T mad(T a, U b, V c) { return a * b + c; }
template <typename T, typename U, typename V> T fma(T a, U b, V c) { return a * b + c; }
template <typename T, typename U> T mix(T a, T b, U share) { return a + (b - a) * share; }
template <typename T, typename U, typename V> T clamp(T value, U low, V high) { return min(max(value, low), high); }
template <typename T, typename U, __scalar<U> = 0> T select(T no, T yes, U which) { return which ? yes : no; }
template <typename T, typename U, int N> vec<T, N> select(vec<T, N> no, vec<T, N> yes, vec<U, N> which) {
  return vec<T, N>::__from([&](int i) { return which[i] ? yes[i] : no[i]; });
}
template <typename T, typename Pointer> T sincos(T angle, Pointer cosine) {
  *cosine = cos(angle);
  return sin(angle);
}
template <typename T, typename Pointer> T modf(T value, Pointer whole) { return value - (*whole = trunc(value)); }
template <typename T, typename Pointer> T frexp(T value, Pointer power) {
  return ldexp(value, -(*power = ilogb(value) + 1));
}
template <typename T, int N> T dot(vec<T, N> a, vec<T, N> b) {
  T sum = 0;
  for (int i = 0; i < N; ++i)
    sum += a[i] * b[i];
  return sum;
}
template <typename T, int N> T length(vec<T, N> a) { return sqrt(dot(a, a)); }
template <typename T, int N> T fast_length(vec<T, N> a) { return length(a); }
template <typename T, int N> T distance(vec<T, N> a, vec<T, N> b) { return length(a - b); }

using std::bit_and, std::bit_or, std::bit_xor, std::logical_and, std::logical_or, std::multiplies, std::plus;
template <typename = void> struct minimum {
  template <typename T> T operator()(T a, T b) const { return b < a ? b : a; }
};
template <typename = void> struct maximum {
  template <typename T> T operator()(T a, T b) const { return a < b ? b : a; }
};
namespace ext::oneapi {
using sycl::maximum, sycl::minimum, sycl::plus;
}

} // namespace sycl

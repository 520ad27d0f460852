// Stands in for GLM, which is mostly a submodule that is not checked out: its vectors, matrices and quaternions in
// their default layout, and their arithmetic.
#pragma once

// These change the layout, so with them nothing is declared.
#if !defined(GLM_FORCE_DEFAULT_ALIGNED_GENTYPES) && !defined(GLM_FORCE_QUAT_DATA_WXYZ)
#include <cmath>
#include <limits>
#include <type_traits>

namespace glm {

enum qualifier { packed_highp, highp = packed_highp, defaultp = highp };
using length_t = int;
using uint = unsigned;

template <typename T, typename Result = void> using __if_number = std::enable_if_t<std::is_arithmetic_v<T>, Result>;

template <int L, typename T> struct __components;
template <typename T> struct __components<2, T> {
  union {
    T x, r, s;
  };
  union {
    T y, g, t;
  };
};
template <typename T> struct __components<3, T> {
  union {
    T x, r, s;
  };
  union {
    T y, g, t;
  };
  union {
    T z, b, p;
  };
};
template <typename T> struct __components<4, T> {
  union {
    T x, r, s;
  };
  union {
    T y, g, t;
  };
  union {
    T z, b, p;
  };
  union {
    T w, a, q;
  };
};

template <int L, typename T, qualifier Q = defaultp> struct vec : __components<L, T> {
  using value_type = T;
  __host__ __device__ static constexpr int length() { return L; }

  vec() = default;
  template <typename U, __if_number<U, int> = 0>
  __host__ __device__ constexpr explicit vec(U all) : __components<L, T>{} {
    for (int i = 0; i < L; ++i)
      (*this)[i] = T(all);
  }
  template <int M, typename U, std::enable_if_t<(M >= L), int> = 0> __host__ __device__ vec(const vec<M, U, Q> &other) {
    for (int i = 0; i < L; ++i)
      (*this)[i] = T(other[i]);
  }
  template <typename... Parts,
            std::enable_if_t<sizeof...(Parts) == L && (std::is_convertible_v<Parts, T> && ...), int> = 0>
  __host__ __device__ constexpr vec(Parts... parts) : __components<L, T>{{T(parts)}...} {}
  template <int M, typename U, typename... Rest, std::enable_if_t<(M < L) && M + sizeof...(Rest) == L, int> = 0>
  __host__ __device__ vec(const vec<M, U, Q> &first, Rest... rest) {
    const T others[] = {T(rest)...};
    for (int i = 0; i < L; ++i)
      (*this)[i] = i < M ? T(first[i]) : others[i - M];
  }
  __host__ __device__ constexpr T &operator[](int i) { return (&this->x)[i]; }
  __host__ __device__ constexpr const T &operator[](int i) const { return (&this->x)[i]; }
};

template <int C, int R, typename T, qualifier Q = defaultp> struct mat {
  using value_type = T;
  using col_type = vec<R, T, Q>;

  mat() = default;
  template <typename U, __if_number<U, int> = 0> __host__ __device__ explicit mat(U diagonal) {
    for (int c = 0; c < C; ++c)
      for (int r = 0; r < R; ++r)
        value[c][r] = c == r ? T(diagonal) : T(0);
  }
  template <int D, int S, typename U> __host__ __device__ mat(const mat<D, S, U, Q> &other) {
    for (int c = 0; c < C; ++c)
      for (int r = 0; r < R; ++r)
        value[c][r] = c < D && r < S ? T(other[c][r]) : T(c == r);
  }
  template <typename... U, std::enable_if_t<sizeof...(U) == C, int> = 0>
  __host__ __device__ mat(const vec<R, U, Q> &...columns) : value{columns...} {}
  template <typename... U, std::enable_if_t<sizeof...(U) == C * R, int> = 0> __host__ __device__ mat(U... elements) {
    const T all[] = {T(elements)...};
    for (int i = 0; i < C * R; ++i)
      value[i / R][i % R] = all[i];
  }
  __host__ __device__ col_type &operator[](int c) { return value[c]; }
  __host__ __device__ const col_type &operator[](int c) const { return value[c]; }

  col_type value[C];
};

template <typename T, qualifier Q = defaultp> struct qua {
  qua() = default;
  __host__ __device__ constexpr qua(T w, T x, T y, T z) : x(x), y(y), z(z), w(w) {}
  __host__ __device__ qua(T w, const vec<3, T, Q> &v) : x(v.x), y(v.y), z(v.z), w(w) {}
  __host__ __device__ T &operator[](int i) { return (&x)[i]; }
  __host__ __device__ const T &operator[](int i) const { return (&x)[i]; }

  T x, y, z, w;
};

#define __WARPLINT_SIZES(prefix, T)                                                                                    \
  using prefix##2 = vec<2, T>;                                                                                         \
  using prefix##3 = vec<3, T>;                                                                                         \
  using prefix##4 = vec<4, T>;
__WARPLINT_SIZES(vec, float)
__WARPLINT_SIZES(fvec, float)
__WARPLINT_SIZES(dvec, double)
__WARPLINT_SIZES(ivec, int)
__WARPLINT_SIZES(uvec, unsigned)
#define __WARPLINT_MATRICES(prefix, C, T)                                                                              \
  using prefix##C = mat<C, C, T>;                                                                                      \
  using prefix##C##x2 = mat<C, 2, T>;                                                                                  \
  using prefix##C##x3 = mat<C, 3, T>;                                                                                  \
  using prefix##C##x4 = mat<C, 4, T>;
#define __WARPLINT_SHAPES(prefix, T)                                                                                   \
  __WARPLINT_MATRICES(prefix, 2, T) __WARPLINT_MATRICES(prefix, 3, T) __WARPLINT_MATRICES(prefix, 4, T)
__WARPLINT_SHAPES(mat, float)
__WARPLINT_SHAPES(fmat, float)
__WARPLINT_SHAPES(dmat, double)
using quat = qua<float>;
using fquat = quat;
using dquat = qua<double>;

/// How many parts `[]` gives of one of the three kinds; for any other type there is no `count`.
template <typename V> struct __parts {};
template <int L, typename T> struct __parts<vec<L, T>> {
  static constexpr int count = L;
};
template <int C, int R, typename T> struct __parts<mat<C, R, T>> {
  static constexpr int count = C;
};
template <typename T> struct __parts<qua<T>> {
  static constexpr int count = 4;
};

#define __WARPLINT_EACH(count, part)                                                                                   \
  V result;                                                                                                            \
  for (int i = 0; i < (count); ++i)                                                                                    \
    result[i] = part;                                                                                                  \
  return result
#define __WARPLINT_WITH_NUMBER(op)                                                                                     \
  template <typename V, typename U, int N = __parts<V>::count>                                                         \
  __host__ __device__ __if_number<U, V> operator op(const V &a, U b) {                                                 \
    __WARPLINT_EACH(N, a[i] op b);                                                                                     \
  }                                                                                                                    \
  template <typename V, typename U, int N = __parts<V>::count>                                                         \
  __host__ __device__ __if_number<U, V> operator op(U a, const V &b) {                                                 \
    __WARPLINT_EACH(N, a op b[i]);                                                                                     \
  }                                                                                                                    \
  template <typename V, typename U, int = __parts<V>::count>                                                           \
  __host__ __device__ V &operator op## = (V & a, const U &b) {                                                         \
    return a = a op b;                                                                                                 \
  }
__WARPLINT_WITH_NUMBER(+)
__WARPLINT_WITH_NUMBER(-)
__WARPLINT_WITH_NUMBER(*)
__WARPLINT_WITH_NUMBER(/)
template <typename V, int N = __parts<V>::count> __host__ __device__ V operator+(const V &a, const V &b) {
  __WARPLINT_EACH(N, a[i] + b[i]);
}
template <typename V, int N = __parts<V>::count> __host__ __device__ V operator-(const V &a, const V &b) {
  __WARPLINT_EACH(N, a[i] - b[i]);
}
template <typename V, int N = __parts<V>::count> __host__ __device__ V operator-(const V &a) {
  __WARPLINT_EACH(N, -a[i]);
}
template <typename V, int N = __parts<V>::count> __host__ __device__ bool operator==(const V &a, const V &b) {
  bool same = true;
  for (int i = 0; i < N; ++i)
    same &= a[i] == b[i];
  return same;
}
template <typename V, int = __parts<V>::count> __host__ __device__ bool operator!=(const V &a, const V &b) {
  return !(a == b);
}

#define __WARPLINT_ON_VECTORS template <int L, typename T, typename V = vec<L, T>> __host__ __device__
__WARPLINT_ON_VECTORS V operator*(const vec<L, T> &a, const vec<L, T> &b) { __WARPLINT_EACH(L, a[i] * b[i]); }
__WARPLINT_ON_VECTORS V operator/(const vec<L, T> &a, const vec<L, T> &b) { __WARPLINT_EACH(L, a[i] / b[i]); }

#define __WARPLINT_ELEMENTWISE(name)                                                                                   \
  using std::name;                                                                                                     \
  __WARPLINT_ON_VECTORS V name(const vec<L, T> &a) { __WARPLINT_EACH(L, name(a[i])); }
__WARPLINT_ELEMENTWISE(abs)
__WARPLINT_ELEMENTWISE(floor)
__WARPLINT_ELEMENTWISE(ceil)
__WARPLINT_ELEMENTWISE(round)
__WARPLINT_ELEMENTWISE(sqrt)
__WARPLINT_ELEMENTWISE(exp)
__WARPLINT_ELEMENTWISE(log)
__WARPLINT_ELEMENTWISE(sin)
__WARPLINT_ELEMENTWISE(cos)
__WARPLINT_ELEMENTWISE(tan)
__WARPLINT_ELEMENTWISE(asin)
__WARPLINT_ELEMENTWISE(acos)
__WARPLINT_ELEMENTWISE(atan)
using std::pow;
template <typename T> __host__ __device__ __if_number<T, T> atan(T y, T x) { return std::atan2(y, x); }

#define __WARPLINT_CHOICE(name)                                                                                        \
  template <typename T> __host__ __device__ __if_number<T, T> name(T a, T b) { return ::name(a, b); }                  \
  __WARPLINT_ON_VECTORS V name(const vec<L, T> &a, T b) { __WARPLINT_EACH(L, ::name(a[i], b)); }                       \
  __WARPLINT_ON_VECTORS V name(const vec<L, T> &a, const vec<L, T> &b) { __WARPLINT_EACH(L, ::name(a[i], b[i])); }
__WARPLINT_CHOICE(min)
__WARPLINT_CHOICE(max)
template <typename V, typename U> __host__ __device__ V clamp(const V &a, const U &low, const U &high) {
  return glm::min(glm::max(a, low), high);
}
template <typename V, typename U> __host__ __device__ V mix(const V &a, const V &b, const U &share) {
  return a + (b - a) * share;
}
template <typename V, typename U> __host__ __device__ V lerp(const V &a, const V &b, const U &share) {
  return mix(a, b, share);
}
template <typename T> __host__ __device__ constexpr T epsilon() { return std::numeric_limits<T>::epsilon(); }
template <typename T> __host__ __device__ constexpr T pi() { return T(M_PI); }
template <typename V> __host__ __device__ V radians(const V &degrees) { return degrees * float(M_PI / 180); }

template <typename V, int N = __parts<V>::count> __host__ __device__ auto dot(const V &a, const V &b) {
  auto sum = a[0] * b[0];
  for (int i = 1; i < N; ++i)
    sum += a[i] * b[i];
  return sum;
}
template <typename V, int = __parts<V>::count> __host__ __device__ auto length2(const V &a) { return dot(a, a); }
template <typename V, int = __parts<V>::count> __host__ __device__ auto length(const V &a) { return sqrt(dot(a, a)); }
template <typename V, int = __parts<V>::count> __host__ __device__ auto distance(const V &a, const V &b) {
  return length(a - b);
}
template <typename V, int = __parts<V>::count> __host__ __device__ V normalize(const V &a) {
  return a * rsqrt(dot(a, a));
}
__WARPLINT_ON_VECTORS V reflect(const vec<L, T> &a, const vec<L, T> &normal) {
  return a - normal * (2 * dot(normal, a));
}
template <typename T> __host__ __device__ vec<3, T> cross(const vec<3, T> &a, const vec<3, T> &b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <int C, int R, typename T> __host__ __device__ vec<R, T> operator*(const mat<C, R, T> &a, const vec<C, T> &b) {
  vec<R, T> sum = a[0] * b[0];
  for (int c = 1; c < C; ++c)
    sum += a[c] * b[c];
  return sum;
}
template <int C, int R, typename T, typename V = vec<C, T>>
__host__ __device__ V operator*(const vec<R, T> &a, const mat<C, R, T> &b) {
  __WARPLINT_EACH(C, dot(a, b[i]));
}
template <int C, int K, int R, typename T, typename V = mat<C, R, T>>
__host__ __device__ V operator*(const mat<K, R, T> &a, const mat<C, K, T> &b) {
  __WARPLINT_EACH(C, a * b[i]);
}
template <int C, int R, typename T, typename V = mat<C, R, T>>
__host__ __device__ V outerProduct(const vec<R, T> &a, const vec<C, T> &b) {
  __WARPLINT_EACH(C, a * b[i]);
}
template <int C, int R, typename T> __host__ __device__ mat<R, C, T> transpose(const mat<C, R, T> &a) {
  mat<R, C, T> result;
  for (int i = 0; i < C * R; ++i)
    result[i % R][i / R] = a[i / R][i % R];
  return result;
}
template <typename T> __host__ __device__ T determinant(const mat<2, 2, T> &a) {
  return a[0][0] * a[1][1] - a[1][0] * a[0][1];
}
template <typename T> __host__ __device__ T determinant(const mat<3, 3, T> &a) { return dot(a[0], cross(a[1], a[2])); }
template <typename T> __host__ __device__ mat<2, 2, T> inverse(const mat<2, 2, T> &a) {
  return mat<2, 2, T>(a[1][1], -a[0][1], -a[1][0], a[0][0]) * (1 / determinant(a));
}
template <typename T> __host__ __device__ mat<3, 3, T> inverse(const mat<3, 3, T> &a) {
  return transpose(mat<3, 3, T>(cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1]))) * (1 / determinant(a));
}

template <typename T> __host__ __device__ qua<T> conjugate(const qua<T> &a) { return {a.w, -a.x, -a.y, -a.z}; }
template <typename T> __host__ __device__ qua<T> inverse(const qua<T> &a) { return conjugate(a) / dot(a, a); }
template <typename T> __host__ __device__ qua<T> operator*(const qua<T> &a, const qua<T> &b) {
  const vec<3, T> u(a.x, a.y, a.z), v(b.x, b.y, b.z);
  return {a.w * b.w - dot(u, v), v * a.w + u * b.w + cross(u, v)};
}
template <typename T> __host__ __device__ vec<3, T> operator*(const qua<T> &a, const vec<3, T> &v) {
  const vec<3, T> axis(a.x, a.y, a.z), turned = cross(axis, v);
  return v + (turned * a.w + cross(axis, turned)) * T(2);
}
template <typename T> __host__ __device__ vec<3, T> rotate(const qua<T> &a, const vec<3, T> &v) { return a * v; }
template <typename T> __host__ __device__ qua<T> slerp(const qua<T> &a, const qua<T> &b, T share) {
  const T cosine = dot(a, b), angle = acos(abs(cosine));
  return (a * sin((1 - share) * angle) + b * std::copysign(sin(share * angle), cosine)) / sin(angle);
}
template <typename T> __host__ __device__ mat<3, 3, T> mat3_cast(const qua<T> &a) {
  return {a * vec<3, T>(1, 0, 0), a * vec<3, T>(0, 1, 0), a * vec<3, T>(0, 0, 1)};
}
template <typename T> __host__ __device__ qua<T> quat_cast(const mat<3, 3, T> &a) {
  const T w = sqrt(1 + a[0][0] + a[1][1] + a[2][2]) / 2;
  return {w, vec<3, T>(a[1][2] - a[2][1], a[2][0] - a[0][2], a[0][1] - a[1][0]) / (4 * w)};
}

#define __WARPLINT_MAKERS(N)                                                                                           \
  template <typename T, typename V = vec<N, T>> __host__ __device__ V make_vec##N(const T *from) {                     \
    __WARPLINT_EACH(N, from[i]);                                                                                       \
  }                                                                                                                    \
  template <typename T, typename V = mat<N, N, T>> __host__ __device__ V make_mat##N(const T *from) {                  \
    __WARPLINT_EACH(N, make_vec##N(from + N * i));                                                                     \
  }
__WARPLINT_MAKERS(2)
__WARPLINT_MAKERS(3)
__WARPLINT_MAKERS(4)
template <typename V> __host__ __device__ auto value_ptr(V &a) {
  if constexpr (std::is_class_v<std::remove_reference_t<decltype(a[0])>>)
    return &a[0][0];
  else
    return &a[0];
}

} // namespace glm

#endif

// PyTorch's scalar types, with the overloads that its own headers give them.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>

#include <limits>
#include <type_traits>

#pragma clang force_cuda_host_device begin
namespace c10 {

#define __WARPLINT_MIXED(name, op, Other, Result)                                                                      \
  inline Result operator op(name a, Other b) { return Result(Result(a) op Result(b)); }                                \
  inline Result operator op(Other a, name b) { return Result(Result(a) op Result(b)); }
#define __WARPLINT_SHORT_OPERATOR(name, op)                                                                            \
  inline name operator op(const name &a, const name &b) { return float(a) op float(b); }                               \
  inline name &operator op## = (name & a, const name &b) { return a = a op b; }                                        \
  inline float &operator op## = (float &a, const name &b) { return a op## = float(b); }                                \
  __WARPLINT_MIXED(name, op, float, float)                                                                             \
  __WARPLINT_MIXED(name, op, double, double)                                                                           \
  __WARPLINT_MIXED(name, op, int, name)                                                                                \
  __WARPLINT_MIXED(name, op, int64_t, name)
#define __WARPLINT_SHORT_FLOAT(name, Native)                                                                           \
  struct alignas(2) name {                                                                                             \
    struct from_bits_t {};                                                                                             \
    static constexpr from_bits_t from_bits() { return {}; }                                                            \
    name() = default;                                                                                                  \
    constexpr name(unsigned short bits, from_bits_t) : x(bits) {}                                                      \
    name(float value) : x(Native(value).__x) {}                                                                        \
    name(const Native &value) : x(value.__x) {}                                                                        \
    operator float() const { return Native(Native##_raw{x}); }                                                         \
    explicit(__is_same(Native, __nv_bfloat16)) operator Native() const { return Native##_raw{x}; }                     \
    unsigned short x;                                                                                                  \
  };                                                                                                                   \
  inline name operator-(const name &a) { return -float(a); }                                                           \
  inline name __ldg(const name *from) { return ::__ldg((const Native *)from); }                                        \
  __WARPLINT_SHORT_OPERATOR(name, +)                                                                                   \
  __WARPLINT_SHORT_OPERATOR(name, -)                                                                                   \
  __WARPLINT_SHORT_OPERATOR(name, *)                                                                                   \
  __WARPLINT_SHORT_OPERATOR(name, /)
// PyTorch builds extensions with CUDA's own conversions and operators turned off.
#define __WARPLINT_COMPARE(name, op)                                                                                   \
  template <typename T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0> bool operator op(name a, T b) {    \
    return float(a) op float(b);                                                                                       \
  }                                                                                                                    \
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0> bool operator op(T a, name b) {            \
    return float(a) op float(b);                                                                                       \
  }
#define __WARPLINT_COMPARISONS(name)                                                                                   \
  __WARPLINT_COMPARE(name, <)                                                                                          \
  __WARPLINT_COMPARE(name, <=)                                                                                         \
  __WARPLINT_COMPARE(name, >) __WARPLINT_COMPARE(name, >=) __WARPLINT_COMPARE(name, ==) __WARPLINT_COMPARE(name, !=)
__WARPLINT_SHORT_FLOAT(Half, __half)
__WARPLINT_SHORT_FLOAT(BFloat16, __nv_bfloat16)
__WARPLINT_COMPARISONS(Half)
__WARPLINT_COMPARISONS(BFloat16)

#define __WARPLINT_BYTE_FLOAT(name)                                                                                    \
  struct name {                                                                                                        \
    struct from_bits_t {};                                                                                             \
    static constexpr from_bits_t from_bits() { return {}; }                                                            \
    name() = default;                                                                                                  \
    constexpr name(unsigned char bits, from_bits_t) : x(bits) {}                                                       \
    name(float value) : x(__half(value).__x) {}                                                                        \
    operator float() const { return __half(__half_raw{x}); }                                                           \
    unsigned char x;                                                                                                   \
  };
__WARPLINT_BYTE_FLOAT(Float8_e4m3fn)
__WARPLINT_BYTE_FLOAT(Float8_e4m3fnuz)
__WARPLINT_BYTE_FLOAT(Float8_e5m2)

template <typename T> struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  complex() = default;
  constexpr complex(const T &real, const T &imag = T()) : real_(real), imag_(imag) {}
  template <typename U> constexpr complex(const complex<U> &other) : real_(other.real_), imag_(other.imag_) {}
  constexpr T real() const { return real_; }
  constexpr T imag() const { return imag_; }
  constexpr void real(T value) { real_ = value; }
  constexpr void imag(T value) { imag_ = value; }

  friend complex operator+(complex a, complex b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
  friend complex operator-(complex a, complex b) { return {a.real_ - b.real_, a.imag_ - b.imag_}; }
  friend complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  friend complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  friend complex operator/(complex a, complex b) {
    return a * complex(b.real_, -b.imag_) * complex(1 / (b.real_ * b.real_ + b.imag_ * b.imag_));
  }
  friend bool operator==(complex a, complex b) { return a.real_ == b.real_ && a.imag_ == b.imag_; }
  friend bool operator!=(complex a, complex b) { return !(a == b); }
  complex &operator+=(complex other) { return *this = *this + other; }
  complex &operator-=(complex other) { return *this = *this - other; }
  complex &operator*=(complex other) { return *this = *this * other; }
  complex &operator/=(complex other) { return *this = *this / other; }

  T real_ = T(0), imag_ = T(0);
};

} // namespace c10

namespace std {
template <typename T> T real(c10::complex<T> z) { return z.real_; }
template <typename T> T imag(c10::complex<T> z) { return z.imag_; }
template <typename T> T norm(c10::complex<T> z) { return z.real_ * z.real_ + z.imag_ * z.imag_; }
template <typename T> T abs(c10::complex<T> z) { return ::sqrt(norm(z)); }
template <typename T> c10::complex<T> conj(c10::complex<T> z) { return {z.real_, -z.imag_}; }
template <typename T> c10::complex<T> exp(c10::complex<T>);
template <typename T> c10::complex<T> log(c10::complex<T>);
template <typename T> c10::complex<T> sqrt(c10::complex<T>);
template <> struct numeric_limits<c10::Half> : numeric_limits<float> {};
template <> struct numeric_limits<c10::BFloat16> : numeric_limits<float> {};
} // namespace std

#define __WARPLINT_GPU_ATOMIC(name, plain)                                                                             \
  template <typename T> T name(T *to, typename __warplint_same<T>::type value) {                                       \
    return __warplint_atomics::plain(to, value);                                                                       \
  }
__WARPLINT_GPU_ATOMIC(gpuAtomicAdd, atomicAdd)
__WARPLINT_GPU_ATOMIC(gpuAtomicAddNoReturn, atomicAdd)
__WARPLINT_GPU_ATOMIC(gpuAtomicMul, atomicExch)
__WARPLINT_GPU_ATOMIC(gpuAtomicMin, atomicExch)
__WARPLINT_GPU_ATOMIC(gpuAtomicMax, atomicExch)
c10::Half atomicAdd(c10::Half *, c10::Half);
c10::BFloat16 atomicAdd(c10::BFloat16 *, c10::BFloat16);
uint8_t atomicAdd(uint8_t *, uint8_t);
int8_t atomicAdd(int8_t *, int8_t);
int16_t atomicAdd(int16_t *, int16_t);
int64_t atomicAdd(int64_t *, int64_t);
bool atomicAdd(bool *, bool);
#pragma clang force_cuda_host_device end

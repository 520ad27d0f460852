// PyTorch's scalar types, with the overloads that its own headers give them.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>

#include <limits>
#include <type_traits>

namespace c10 {

#define __WARPLINT_MIXED(name, op, Other, Result)                                                                      \
  __host__ __device__ inline Result operator op(name a, Other b) { return Result(Result(a) op Result(b)); }            \
  __host__ __device__ inline Result operator op(Other a, name b) { return Result(Result(a) op Result(b)); }
#define __WARPLINT_SHORT_OPERATOR(name, op)                                                                            \
  __host__ __device__ inline name operator op(const name &a, const name &b) { return float(a) op float(b); }           \
  __host__ __device__ inline name &operator op## = (name & a, const name &b) { return a = a op b; }                    \
  __host__ __device__ inline float &operator op## = (float &a, const name &b) { return a op## = float(b); }            \
  __WARPLINT_MIXED(name, op, float, float)                                                                             \
  __WARPLINT_MIXED(name, op, double, double)                                                                           \
  __WARPLINT_MIXED(name, op, int, name)                                                                                \
  __WARPLINT_MIXED(name, op, int64_t, name)
#define __WARPLINT_SHORT_FLOAT(name, Native, Explicit)                                                                 \
  struct alignas(2) name {                                                                                             \
    struct from_bits_t {};                                                                                             \
    __host__ __device__ static constexpr from_bits_t from_bits() { return {}; }                                        \
    name() = default;                                                                                                  \
    __host__ __device__ constexpr name(unsigned short bits, from_bits_t) : x(bits) {}                                  \
    __host__ __device__ name(float value) : x(Native##_raw(Native(value)).x) {}                                        \
    __host__ __device__ name(const Native &value) : x(Native##_raw(value).x) {}                                        \
    __host__ __device__ operator float() const { return Native(Native##_raw{x}); }                                     \
    __host__ __device__ Explicit operator Native() const { return Native##_raw{x}; }                                   \
    unsigned short x;                                                                                                  \
  };                                                                                                                   \
  __host__ __device__ inline name operator-(const name &a) { return -float(a); }                                       \
  __host__ __device__ inline name __ldg(const name *from) { return ::__ldg((const Native *)from); }                    \
  __WARPLINT_SHORT_OPERATOR(name, +)                                                                                   \
  __WARPLINT_SHORT_OPERATOR(name, -)                                                                                   \
  __WARPLINT_SHORT_OPERATOR(name, *)                                                                                   \
  __WARPLINT_SHORT_OPERATOR(name, /)
// PyTorch builds extensions with CUDA's own conversions and operators turned off.
#define __WARPLINT_COMPARE(name, op)                                                                                   \
  template <typename T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0>                                    \
  __host__ __device__ bool operator op(name a, T b) {                                                                  \
    return float(a) op float(b);                                                                                       \
  }                                                                                                                    \
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>                                            \
  __host__ __device__ bool operator op(T a, name b) {                                                                  \
    return float(a) op float(b);                                                                                       \
  }
#define __WARPLINT_COMPARISONS(name)                                                                                   \
  __WARPLINT_COMPARE(name, <)                                                                                          \
  __WARPLINT_COMPARE(name, <=)                                                                                         \
  __WARPLINT_COMPARE(name, >) __WARPLINT_COMPARE(name, >=) __WARPLINT_COMPARE(name, ==) __WARPLINT_COMPARE(name, !=)
__WARPLINT_SHORT_FLOAT(Half, __half, )
__WARPLINT_SHORT_FLOAT(BFloat16, __nv_bfloat16, explicit)
__WARPLINT_COMPARISONS(Half)
__WARPLINT_COMPARISONS(BFloat16)

// These cost about what the real ones do, but give other numbers, so a kernel that is built must not run them.
#ifdef __WARPLINT_BUILT
#define __WARPLINT_BYTE_CONVERSIONS(name)
#else
#define __WARPLINT_BYTE_CONVERSIONS(name)                                                                              \
  __host__ __device__ name(float value) : x(__half(value).__x) {}                                                      \
  __host__ __device__ operator float() const { return __half(__half_raw{x}); }
#endif
#define __WARPLINT_BYTE_FLOAT(name)                                                                                    \
  struct name {                                                                                                        \
    struct from_bits_t {};                                                                                             \
    __host__ __device__ static constexpr from_bits_t from_bits() { return {}; }                                        \
    name() = default;                                                                                                  \
    __host__ __device__ constexpr name(unsigned char bits, from_bits_t) : x(bits) {}                                   \
    __WARPLINT_BYTE_CONVERSIONS(name)                                                                                  \
    unsigned char x;                                                                                                   \
  };
__WARPLINT_BYTE_FLOAT(Float8_e4m3fn)
__WARPLINT_BYTE_FLOAT(Float8_e4m3fnuz)
__WARPLINT_BYTE_FLOAT(Float8_e5m2)

template <typename T> struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  complex() = default;
  __host__ __device__ constexpr complex(const T &real, const T &imag = T()) : real_(real), imag_(imag) {}
  template <typename U>
  __host__ __device__ constexpr complex(const complex<U> &other) : real_(other.real_), imag_(other.imag_) {}
  __host__ __device__ constexpr T real() const { return real_; }
  __host__ __device__ constexpr T imag() const { return imag_; }
  __host__ __device__ constexpr void real(T value) { real_ = value; }
  __host__ __device__ constexpr void imag(T value) { imag_ = value; }

  __host__ __device__ friend complex operator+(complex a, complex b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
  __host__ __device__ friend complex operator-(complex a, complex b) { return {a.real_ - b.real_, a.imag_ - b.imag_}; }
  __host__ __device__ friend complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  __host__ __device__ friend complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  __host__ __device__ friend complex operator/(complex a, complex b) {
    return a * complex(b.real_, -b.imag_) * complex(1 / (b.real_ * b.real_ + b.imag_ * b.imag_));
  }
  __host__ __device__ friend bool operator==(complex a, complex b) { return a.real_ == b.real_ && a.imag_ == b.imag_; }
  __host__ __device__ friend bool operator!=(complex a, complex b) { return !(a == b); }
  __host__ __device__ complex &operator+=(complex other) { return *this = *this + other; }
  __host__ __device__ complex &operator-=(complex other) { return *this = *this - other; }
  __host__ __device__ complex &operator*=(complex other) { return *this = *this * other; }
  __host__ __device__ complex &operator/=(complex other) { return *this = *this / other; }

  T real_ = T(0), imag_ = T(0);
};

} // namespace c10

namespace std {
template <typename T> __host__ __device__ T real(c10::complex<T> z) { return z.real_; }
template <typename T> __host__ __device__ T imag(c10::complex<T> z) { return z.imag_; }
template <typename T> __host__ __device__ T norm(c10::complex<T> z) { return z.real_ * z.real_ + z.imag_ * z.imag_; }
template <typename T> __host__ __device__ T abs(c10::complex<T> z) { return ::sqrt(norm(z)); }
template <typename T> __host__ __device__ c10::complex<T> conj(c10::complex<T> z) { return {z.real_, -z.imag_}; }
template <typename T> __host__ __device__ c10::complex<T> exp(c10::complex<T>);
template <typename T> __host__ __device__ c10::complex<T> log(c10::complex<T>);
template <typename T> __host__ __device__ c10::complex<T> sqrt(c10::complex<T>);
template <> struct numeric_limits<c10::Half> : numeric_limits<float> {};
template <> struct numeric_limits<c10::BFloat16> : numeric_limits<float> {};
} // namespace std

// A kernel that is built has those of the runner.
#ifndef __WARPLINT_BUILT
#define __WARPLINT_GPU_ATOMIC(name, plain)                                                                             \
  template <typename T> __host__ __device__ T name(T *to, typename __warplint_same<T>::type value) {                   \
    return __warplint_atomics::plain(to, value);                                                                       \
  }
__WARPLINT_GPU_ATOMIC(gpuAtomicAdd, atomicAdd)
__WARPLINT_GPU_ATOMIC(gpuAtomicAddNoReturn, atomicAdd)
__WARPLINT_GPU_ATOMIC(gpuAtomicMul, atomicExch)
__WARPLINT_GPU_ATOMIC(gpuAtomicMin, atomicExch)
__WARPLINT_GPU_ATOMIC(gpuAtomicMax, atomicExch)
#define __WARPLINT_ATOMIC_ADD(T) __host__ __device__ T atomicAdd(T *, T);
#else
#define __WARPLINT_ATOMIC_ADD(T)                                                                                       \
  __device__ inline T atomicAdd(T *to, T value) { return gpuAtomicAdd(to, value); }
#endif
__WARPLINT_ATOMIC_ADD(c10::Half)
__WARPLINT_ATOMIC_ADD(c10::BFloat16)
__WARPLINT_ATOMIC_ADD(uint8_t)
__WARPLINT_ATOMIC_ADD(int8_t)
__WARPLINT_ATOMIC_ADD(int16_t)
__WARPLINT_ATOMIC_ADD(int64_t)
__WARPLINT_ATOMIC_ADD(bool)

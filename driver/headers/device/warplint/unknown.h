// Takes the place of each type and function of a header that is missing. Its values are not understood, and a kernel
// whose addresses depend on one is skipped.
#pragma once
#pragma clang force_cuda_host_device begin

struct __warplint_unknown {
  __warplint_unknown() = default;
  template <typename... Inputs> __warplint_unknown(const Inputs &...) : __unknown(__warplint::__warplint_opaque()) {}
  template <typename T, typename = decltype(T(1) * 1.f), bool (*)[__is_arithmetic(T) ? 1 : -1] = nullptr>
  operator T() const {
    return T(__unknown);
  }
  __warplint_unknown operator-() const { return *this; }
  template <typename Index> __warplint_unknown &operator[](Index) { return *this; }
  template <typename Index> const __warplint_unknown &operator[](Index) const { return *this; }

// Only an operand of this type finds a friend. Anything converts to it, so a free operator would make others ambiguous.
#define __WARPLINT_UNKNOWN(Result, op)                                                                                 \
  template <typename T> friend Result operator op(const __warplint_unknown &, const T &) {                             \
    return __warplint_unknown(0);                                                                                      \
  }                                                                                                                    \
  template <typename T> friend Result operator op(const T &, const __warplint_unknown &) {                             \
    return __warplint_unknown(0);                                                                                      \
  }                                                                                                                    \
  friend Result operator op(const __warplint_unknown &, const __warplint_unknown &) { return __warplint_unknown(0); }
#define __WARPLINT_UNKNOWN_ARITHMETIC(op)                                                                              \
  __WARPLINT_UNKNOWN(__warplint_unknown, op)                                                                           \
  template <typename T> friend __warplint_unknown &operator op## = (__warplint_unknown & a, const T &b) {              \
    return a = a op b;                                                                                                 \
  }
  __WARPLINT_UNKNOWN_ARITHMETIC(+)
  __WARPLINT_UNKNOWN_ARITHMETIC(-)
  __WARPLINT_UNKNOWN_ARITHMETIC(*)
  __WARPLINT_UNKNOWN_ARITHMETIC(/)
  __WARPLINT_UNKNOWN(bool, ==)
  __WARPLINT_UNKNOWN(bool, !=)
  __WARPLINT_UNKNOWN(bool, <)
  __WARPLINT_UNKNOWN(bool, <=)
  __WARPLINT_UNKNOWN(bool, >)
  __WARPLINT_UNKNOWN(bool, >=)

  unsigned __unknown;
  float x = __unknown, y = __unknown, z = __unknown, w = __unknown;
};

#pragma clang force_cuda_host_device end

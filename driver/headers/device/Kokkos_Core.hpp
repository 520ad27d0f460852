// Kokkos as its CUDA and HIP back ends run it, in terms of the builtins that the model knows.
#pragma once

#define KOKKOS_VERSION 40700
#define KOKKOS_LAMBDA [=]
#define KOKKOS_CLASS_LAMBDA [ =, *this ]
#define KOKKOS_FUNCTION
#define KOKKOS_INLINE_FUNCTION inline
#define KOKKOS_FORCEINLINE_FUNCTION inline
#define KOKKOS_DEFAULTED_FUNCTION inline
#define KOKKOS_RESTRICT __restrict__
#define KOKKOS_ASSERT(...)
#define __WARPLINT_BARE(...) __VA_ARGS__
#define KOKKOS_IF_ON_DEVICE(code) {__WARPLINT_BARE code}
#define KOKKOS_IF_ON_HOST(code)                                                                                        \
  {                                                                                                                    \
  }

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include <warplint/offload.h>
#include <warplint/kokkos/basics.h>
#include <warplint/kokkos/view.h>
#include <warplint/kokkos/policies.h>
#include <warplint/kokkos/patterns.h>

// SYCL 2020, with the commonest of oneAPI's extensions, in terms of the builtins that the model knows.
#pragma once

#define SYCL_LANGUAGE_VERSION 202012L
#define __SYCL_DEVICE_ONLY__ 1
#define SYCL_EXTERNAL

// Programs count on an implementation to include these.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <warplint/offload.h>
#include <warplint/sycl/indices.h>
#include <warplint/sycl/vectors.h>
#include <warplint/sycl/math.h>
#include <warplint/sycl/platform.h>
#include <warplint/sycl/memory.h>
#include <warplint/sycl/groups.h>
#include <warplint/sycl/queue.h>
#include <warplint/sycl/matrix.h>

namespace cl {
namespace sycl = ::sycl;
}

// Spaces, layouts, atomics and mathematics.
namespace Kokkos {
namespace __gpu = ::__warplint;

struct __layout {};
struct LayoutLeft : __layout {};
struct LayoutRight : __layout {};
struct LayoutStride : __layout {};

/// Level 0 is shared memory, and level 1 global.
struct __scratch {
  void *get_shmem(size_t bytes) const { return (next += (bytes + 7) / 8 * 8) - (bytes + 7) / 8 * 8; }
  mutable char *next;
};

struct __space {
  void fence(const std::string & = {}) const;
  static const char *name();
  static int concurrency();
};
template <typename Layout> struct __space_of : __space {
  using execution_space = __space_of;
  using memory_space = __space_of;
  using device_type = __space_of;
  using scratch_memory_space = __scratch;
  using array_layout = Layout;
  using size_type = unsigned;
};
using DefaultExecutionSpace = __space_of<LayoutLeft>;
using DefaultHostExecutionSpace = __space_of<LayoutRight>;
using Cuda = DefaultExecutionSpace;
using CudaSpace = DefaultExecutionSpace;
using CudaUVMSpace = DefaultExecutionSpace;
using HIP = DefaultExecutionSpace;
using HIPSpace = DefaultExecutionSpace;
using SharedSpace = DefaultExecutionSpace;
using HostSpace = DefaultHostExecutionSpace;
using Serial = DefaultHostExecutionSpace;
using OpenMP = DefaultHostExecutionSpace;
using Threads = DefaultHostExecutionSpace;
template <typename Execution, typename Memory> using Device = Execution;
template <typename Space> using ScratchMemorySpace = __scratch;

/// The first of the properties that derives from `Kind`.
template <typename Kind, typename Otherwise, typename... Properties> struct __find {
  using type = Otherwise;
};
template <typename Kind, typename Otherwise, typename First, typename... Rest>
struct __find<Kind, Otherwise, First, Rest...> {
  using type =
      std::conditional_t<std::is_base_of_v<Kind, First>, First, typename __find<Kind, Otherwise, Rest...>::type>;
};

struct InitializationSettings {
  InitializationSettings &set_device_id(int), &set_num_threads(int);
};
struct ScopeGuard {
  template <typename... Settings> ScopeGuard(Settings &&...);
};
template <typename... Settings> void initialize(Settings &&...);
void finalize(), fence(const std::string & = {});
bool is_initialized(), is_finalized();
[[noreturn]] void abort(const char *);
inline void memory_fence() {}
struct Timer {
  void reset();
  double seconds() const;
};
namespace Profiling {
void pushRegion(const std::string &), popRegion();
}

template <typename T, size_t N> using Array = std::array<T, N>;
using ::printf, std::make_pair, std::pair, std::swap;
using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::ceil, std::clamp, std::copysign, std::cos,
    std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1, std::fabs, std::floor, std::fma, std::fmax,
    std::fmin, std::fmod, std::hypot, std::isfinite, std::isinf, std::isnan, std::log, std::log10, std::log1p,
    std::log2, std::max, std::min, std::pow, std::round, std::sin, std::sinh, std::sqrt, std::tan, std::tanh,
    std::trunc;
template <typename T> T rsqrt(T);

#define __WARPLINT_KOKKOS_ATOMIC(name, builtin)                                                                        \
  template <typename T, typename U> T atomic_fetch_##name(T *to, U value) { return __gpu::builtin(to, value); }        \
  template <typename T, typename U> T atomic_##name##_fetch(T *to, U value) { return __gpu::builtin(to, value); }      \
  template <typename T, typename U> void atomic_##name(T *to, U value) { __gpu::builtin(to, value); }
__WARPLINT_KOKKOS_ATOMIC(add, atomicAdd)
__WARPLINT_KOKKOS_ATOMIC(sub, atomicExch)
__WARPLINT_KOKKOS_ATOMIC(min, atomicExch)
__WARPLINT_KOKKOS_ATOMIC(max, atomicExch)
__WARPLINT_KOKKOS_ATOMIC(and, atomicExch)
__WARPLINT_KOKKOS_ATOMIC(or, atomicExch)
template <typename T> void atomic_inc(T *to) { __gpu::atomicAdd(to, 1); }
template <typename T> void atomic_increment(T *to) { __gpu::atomicAdd(to, 1); }
template <typename T> void atomic_dec(T *to) { __gpu::atomicAdd(to, -1); }
template <typename T> T atomic_load(T *from) { return *from; }
template <typename T, typename U> void atomic_store(T *to, U value) { *to = value; }
template <typename T, typename U> T atomic_exchange(T *to, U value) { return __gpu::atomicExch(to, value); }
template <typename T, typename U, typename V> T atomic_compare_exchange(T *to, U, V value) {
  return __gpu::atomicExch(to, value);
}

} // namespace Kokkos

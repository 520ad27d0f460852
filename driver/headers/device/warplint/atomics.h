// nvcc's atomics with an order and a scope, in terms of the plain ones.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

namespace __warplint_atomics {
template <typename T, typename U> T atomicAdd(T *, U);
template <typename T, typename U> T atomicSub(T *, U);
template <typename T, typename U> T atomicMin(T *, U);
template <typename T, typename U> T atomicMax(T *, U);
template <typename T, typename U> T atomicAnd(T *, U);
template <typename T, typename U> T atomicOr(T *, U);
template <typename T, typename U> T atomicXor(T *, U);
template <typename T, typename U> T atomicExch(T *, U);
template <typename T, typename U> T atomicCAS(T *, T, U);
} // namespace __warplint_atomics

#define __WARPLINT_ORDERED(name, plain)                                                                                \
  template <typename T, typename U> T __nv_atomic_fetch_##name(T *to, U value, int, int = 0) {                         \
    return __warplint_atomics::plain(to, value);                                                                       \
  }                                                                                                                    \
  template <typename T, typename U> void __nv_atomic_##name(T *to, U value, int, int = 0) {                            \
    __warplint_atomics::plain(to, value);                                                                              \
  }
__WARPLINT_ORDERED(add, atomicAdd)
__WARPLINT_ORDERED(sub, atomicSub)
__WARPLINT_ORDERED(min, atomicMin)
__WARPLINT_ORDERED(max, atomicMax)
__WARPLINT_ORDERED(and, atomicAnd)
__WARPLINT_ORDERED(or, atomicOr)
__WARPLINT_ORDERED(xor, atomicXor)

template <typename T> T __nv_atomic_load_n(T *from, int, int = 0) { return *(volatile T *)from; }
template <typename T, typename U> void __nv_atomic_load(T *from, U *to, int, int = 0) { *to = *(volatile T *)from; }
template <typename T, typename U> void __nv_atomic_store_n(T *to, U value, int, int = 0) { *(volatile T *)to = value; }
template <typename T, typename U> void __nv_atomic_store(T *to, U *from, int, int = 0) { *(volatile T *)to = *from; }
template <typename T, typename U> T __nv_atomic_exchange_n(T *to, U value, int, int = 0) {
  return __warplint_atomics::atomicExch(to, value);
}
template <typename T> void __nv_atomic_exchange(T *to, T *from, T *old, int, int = 0) {
  *old = __warplint_atomics::atomicExch(to, *from);
}
template <typename T, typename U>
bool __nv_atomic_compare_exchange_n(T *to, T *expected, U value, bool, int, int, int = 0) {
  const T wanted = *expected;
  return (*expected = __warplint_atomics::atomicCAS(to, wanted, value)) == wanted;
}
template <typename T> bool __nv_atomic_compare_exchange(T *to, T *expected, T *from, bool, int, int, int = 0) {
  return __nv_atomic_compare_exchange_n(to, expected, *from, false, 0, 0);
}
inline void __nv_atomic_thread_fence(int, int = 0) { __threadfence(); }

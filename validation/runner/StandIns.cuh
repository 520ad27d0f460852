// What the stand-ins for libraries take from warplint's own headers when they are parsed, for when nvcc builds them.
#pragma once
#define __WARPLINT_BUILT

#include <cassert>
#include <cstdint>
#include <cstring>
#include <type_traits>

template <typename T> struct __warplint_same {
  using type = T;
};

namespace warplint {

/// Swaps the changed value in, with the rest of its word.
template <typename T, typename Change> __device__ T updateAtomically(T *to, Change change) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const size_t offset = reinterpret_cast<size_t>(to) % sizeof(Word);
  Word *word = reinterpret_cast<Word *>(reinterpret_cast<char *>(to) - offset);
  for (Word seen = *word;;) {
    T old;
    const Word part = seen >> 8 * offset, mask = ~Word{0} >> 8 * (sizeof(Word) - sizeof(T)) << 8 * offset;
    memcpy(&old, &part, sizeof(T));
    const T changed = change(old);
    Word bits = 0;
    memcpy(&bits, &changed, sizeof(T));
    const Word expected = seen;
    seen = atomicCAS(word, expected, (expected & ~mask) | bits << 8 * offset);
    if (seen == expected)
      return old;
  }
}

} // namespace warplint

#define WARPLINT_ATOMIC(name, changed)                                                                                 \
  template <typename T> __device__ T name(T *to, typename __warplint_same<T>::type value) {                            \
    return warplint::updateAtomically(to, [&](T old) { return T(changed); });                                          \
  }
WARPLINT_ATOMIC(gpuAtomicMul, (old * value))
WARPLINT_ATOMIC(gpuAtomicMin, value < old ? value : old)
WARPLINT_ATOMIC(gpuAtomicMax, old < value ? value : old)
#undef WARPLINT_ATOMIC

template <typename T> __device__ T gpuAtomicAdd(T *to, typename __warplint_same<T>::type value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8)
    return atomicAdd(reinterpret_cast<unsigned long long *>(to), value);
  else if constexpr (std::is_arithmetic_v<T> && sizeof(T) >= 4)
    return atomicAdd(to, value);
  else
    return warplint::updateAtomically(to, [&](T old) { return T(old + value); });
}

template <typename T> __device__ void gpuAtomicAddNoReturn(T *to, typename __warplint_same<T>::type value) {
  gpuAtomicAdd(to, value);
}

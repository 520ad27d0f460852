// What a twin puts around a flagged site to make it ideal. The results are then wrong; only the time counts.
#pragma once

#include "Contents.h"

/// Where atomics go that are kept apart.
__device__ unsigned long long warplint_scratch[1 << 20];

/// The start of each buffer; set by the runner.
__constant__ char *warplint_buffers[256];

namespace warplint {

template <typename T> struct Plain {
  using Type = T;
};
template <typename T> struct Plain<const T> : Plain<T> {};
template <typename T> struct Plain<volatile T> : Plain<T> {};
template <typename T> struct Plain<const volatile T> : Plain<T> {};

template <int Bytes> struct alignas(Bytes) Word {
  char bytes[Bytes];
};
template <> struct Word<4> {
  unsigned bits;
};
template <> struct Word<8> {
  unsigned long long bits;
};

__device__ __forceinline__ unsigned lane() {
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ __forceinline__ unsigned threadInBlock() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ __forceinline__ unsigned blockInGrid() {
  return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__device__ __forceinline__ unsigned threadInGrid() {
  return blockInGrid() * blockDim.x * blockDim.y * blockDim.z + threadInBlock();
}

/// A place of the thread's own, among a million.
template <typename T> __device__ __forceinline__ T &apart(T &) {
  return ((T *)warplint_scratch)[threadInGrid() % (1 << 20)];
}

/// A sector of the block's own.
template <typename T> __device__ __forceinline__ T &apartByBlock(T &) {
  return *(T *)(warplint_scratch + blockInGrid() % (1 << 18) * 4);
}

/// Asks for what a later pass will load. An address past the end does no harm.
template <long long Bytes, typename T> __device__ __forceinline__ T &prefetched(T &object) {
  asm volatile("prefetch.L1 [%0];" ::"l"((const char *)&object + Bytes));
  return object;
}

/// Stands for an object in memory. The compiler knows nothing of its value, and must compute what is stored in it.
template <typename T> struct Held {
  union {
    T value;
    unsigned bits;
  };

  __device__ __forceinline__ Held() : bits(0) { asm("mov.u32 %0, %%laneid;" : "=r"(bits)); }
  __device__ __forceinline__ ~Held() {
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0x7fa5c3e1; @p exit; }" ::"r"(bits));
  }
};
template <typename T> __device__ __forceinline__ auto &inRegister(T &, Held<typename Plain<T>::Type> &&held = {}) {
  return held.value;
}

/// Moves `Times` elements where the kernel moves one, in a grid or a loop that is as many times shorter.
template <unsigned Times, bool IsStore, typename T> struct Wide {
  union Vector {
    uint4 sixteen;
    uint2 eight;
    unsigned four;
    typename Plain<T>::Type first;

    __device__ __forceinline__ Vector() : sixteen{} {}
  } vector;
  char *place;

  __device__ __forceinline__ Wide(T &object) {
    constexpr unsigned long long kBytes = Times * sizeof(T);
    place = (char *)(((unsigned long long)&object + threadInGrid() * (kBytes - sizeof(T))) & ~(kBytes - 1));
    if (!IsStore)
      move(place, (char *)&vector);
    vector.four ^= vector.sixteen.y ^ vector.sixteen.z ^ vector.sixteen.w;
  }
  __device__ __forceinline__ ~Wide() {
    if (IsStore)
      move((char *)&vector, place);
  }
  static __device__ __forceinline__ void move(char *from, char *to) {
    if (Times * sizeof(T) == 16)
      *(uint4 *)to = *(uint4 *)from;
    else if (Times * sizeof(T) == 8)
      *(uint2 *)to = *(uint2 *)from;
    else
      *(unsigned *)to = *(unsigned *)from;
  }
  __device__ __forceinline__ auto &first() { return vector.first; }
};
template <unsigned Times, bool IsStore, typename T> __device__ __forceinline__ Wide<Times, IsStore, T> wide(T &object) {
  return {object};
}

/// Sees the buffer as rows of `Stride` bytes, and interleaves each 32 rows: the same bytes, in the order of the lanes.
template <int Buffer, unsigned Stride, typename T> __device__ __forceinline__ T &interleaved(T &object) {
  const unsigned offset = (unsigned long long)&object - (unsigned long long)warplint_buffers[Buffer];
  const unsigned row = offset / Stride, column = offset - row * Stride;
  const int moved = column * 31 - row % 32 * (Stride - (unsigned)sizeof(T));
  return *(T *)((char *)&object + moved);
}

/// The same for pass `trip` of a short loop over a thread's chunk. The compiler can still tell its addresses apart, and
/// so load for all passes at once.
template <unsigned Trips, typename T> __device__ __forceinline__ T &dealt(int trip, T &object) {
  return (&object)[31 * trip - (int)lane() * (int)(Trips - 1)];
}

/// The same for a struct, which the compiler moves word by word.
template <int Buffer, unsigned Stride, typename T> struct Interleaved {
  using Value = typename Plain<T>::Type;
  using Part = Word<alignof(T)>;
  Part *parts;

  __device__ __forceinline__ Interleaved(T &object) : parts((Part *)&object) {}
  __device__ __forceinline__ Value get() const {
    Part copy[sizeof(T) / sizeof(Part)];
#pragma unroll
    for (unsigned part = 0; part < sizeof(T) / sizeof(Part); ++part)
      copy[part] = interleaved<Buffer, Stride>(parts[part]);
    return *(Value *)copy;
  }
  __device__ __forceinline__ void operator=(const Value value) const {
#pragma unroll
    for (unsigned part = 0; part < sizeof(T) / sizeof(Part); ++part)
      interleaved<Buffer, Stride>(parts[part]) = ((const Part *)&value)[part];
  }
};
template <int Buffer, unsigned Stride, typename T> __device__ __forceinline__ auto readInterleaved(T &object) {
  return Interleaved<Buffer, Stride, T>(object).get();
}
template <int Buffer, unsigned Stride, typename T> __device__ __forceinline__ auto writeInterleaved(T &object) {
  return Interleaved<Buffer, Stride, T>(object);
}

/// Lines the lanes up behind the first one's address.
template <typename T> __device__ __forceinline__ T &contiguous(T &object) {
  const unsigned active = __activemask();
  const unsigned long long own = (unsigned long long)&object, first = __shfl_sync(active, own, __ffs(active) - 1);
  return *(T *)((char *)&object + (long long)((first & ~127ULL) + lane() * sizeof(T) - own));
}

/// Stays in the same 128 bytes of shared memory, but gives each lane banks of its own.
template <typename T> __device__ __forceinline__ T &ownBank(T &object) {
  constexpr unsigned kWidth = alignof(T) < 4 ? 4 : alignof(T);
  const unsigned address = __cvta_generic_to_shared((const void *)&object);
  return *(T *)__cvta_shared_to_generic((address & ~127U) | (lane() * kWidth & 127U));
}

/// Stays in the same 128 bytes too, in a bank that differs from one such row to the next.
template <typename T> __device__ __forceinline__ T &swizzled(T &object) {
  const unsigned address = __cvta_generic_to_shared((const void *)&object);
  return *(T *)__cvta_shared_to_generic(address ^ (address >> 5 & 124U));
}

/// One lane's value for the whole warp. The lane differs from warp to warp, which keeps the mix of values.
template <typename T> __device__ __forceinline__ T uniform(T value) {
  // The golden ratio spreads consecutive warps evenly over the lanes.
  const unsigned wanted = (blockInGrid() * 0x2545F491U + threadInBlock() / 32 * 0x9E3779B9U) >> 27,
                 active = __activemask();
  const unsigned chosen = wanted + __ffs(__funnelshift_r(active, active, wanted)) - 1;
  return (T)__shfl_sync(active, +value, chosen);
}

/// The index is still computed, but not used.
template <int Constant, typename T> __device__ __forceinline__ int pinned(T index) {
  asm volatile("" ::"r"((int)index));
  return Constant;
}

template <typename Link> struct LinkOf {
  template <unsigned Stride> static __device__ Link to(long long element, char *) { return (Link)element; }
};
template <typename Node> struct LinkOf<Node *> {
  template <unsigned Stride> static __device__ Node *to(long long element, char *start) {
    return element < 0 ? nullptr : (Node *)(start + element * Stride);
  }
};

/// Reads `object` as if chains were laid out level by level, so that the links at `Offsets` in it need no load.
template <int Buffer, unsigned Stride, typename Link, int Range, int Ways, int Levels, int End, long long Sentinel,
          unsigned... Offsets, typename T>
__device__ __forceinline__ auto computedLinks(T &object) {
  const Field chain{0, 0, Field::Links, 0, Range, Ways, 1, Levels, End, Sentinel};
  const unsigned at = (unsigned long long)&object - (unsigned long long)warplint_buffers[Buffer];
  const unsigned element = at / Stride;
  typename Plain<T>::Type value = object;
  ((*(Link *)((char *)&value + Offsets) = LinkOf<Link>::template to<Stride>(
        nextInChain(chain, element, element * Ways + (at + Offsets) % Stride / sizeof(Link) % Ways),
        warplint_buffers[Buffer])),
   ...);
  return value;
}

/// A divisor that is likely to be one of `Values`, for each of which the compiler makes a multiplier.
template <typename T, long long... Values> struct Divisor {
  T value;
};
template <long long... Values, typename T> __host__ __device__ __forceinline__ Divisor<T, Values...> divisor(T value) {
  return {value};
}
template <typename N, typename T> __host__ __device__ __forceinline__ auto operator/(N number, Divisor<T> by) {
  return number / by.value;
}
template <typename N, typename T, long long First, long long... Rest>
__host__ __device__ __forceinline__ auto operator/(N number, Divisor<T, First, Rest...> by) {
  return by.value == T(First) ? number / T(First) : number / Divisor<T, Rest...>{by.value};
}
template <typename N, typename T, long long... Values>
__host__ __device__ __forceinline__ auto operator%(N number, Divisor<T, Values...> by) {
  return number - number / by * by.value;
}
template <typename N, typename T, long long... Values>
__host__ __device__ __forceinline__ N &operator/=(N &number, Divisor<T, Values...> by) {
  return number = number / by;
}
template <typename N, typename T, long long... Values>
__host__ __device__ __forceinline__ N &operator%=(N &number, Divisor<T, Values...> by) {
  return number = number % by;
}

/// The tests fold away where the exponent is a constant.
template <typename B, typename E> __host__ __device__ __forceinline__ auto shortPower(B base, E exponent) {
  using Real = decltype(1.f * base * exponent);
  const Real x = base, size = exponent < 0 ? -Real(exponent) : Real(exponent);
  constexpr int kBits = 6;
  if (size >= 1 << kBits || 2 * size != Real(int(2 * size)))
    return Real(exp2(Real(exponent) * log2(x)));
  Real product = size == Real(int(size)) ? 1 : sqrt(x), square = x;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit, square *= square)
    product = (int(size) >> bit) % 2 == 1 ? product * square : product;
  return exponent < 0 ? 1 / product : product;
}

/// Never fails, as the hardware's own update does not.
template <typename T, typename E, typename D> __device__ __forceinline__ T swapOnce(T *address, E expected, D desired) {
  if constexpr (sizeof(T) < sizeof(unsigned))
    atomicAdd((unsigned *)((size_t)address & ~size_t{3}), unsigned(desired - expected));
  else
    atomicAdd(address, T(desired - expected));
  return expected;
}

} // namespace warplint

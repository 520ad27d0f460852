// Synchronisation, warp functions, atomics, integer intrinsics, and texture reads.
unsigned __warplint_lane(), __warplint_opaque();

void __syncwarp(unsigned mask = 0xFFFFFFFF);
int __syncthreads_and(int), __syncthreads_or(int), __syncthreads_count(int);
void __threadfence(), __threadfence_block(), __threadfence_system(), __nanosleep(unsigned), __brkpt();
void cudaGridDependencySynchronize(), cudaTriggerProgrammaticLaunchCompletion();
[[noreturn]] void __trap();
long long clock64();
void __prof_trigger(int), __barrier_sync_count(unsigned, unsigned);
inline void __barrier_sync(unsigned) { __syncthreads(); }
inline int syncthreads_count(bool holds) { return __syncthreads_count(holds); }
inline bool syncthreads_and(bool holds) { return __syncthreads_and(holds); }
inline bool syncthreads_or(bool holds) { return __syncthreads_or(holds); }

unsigned __activemask(), __ballot_sync(unsigned, int);
int __any_sync(unsigned, int), __all_sync(unsigned, int), __uni_sync(unsigned, int);
#define __WARPLINT_SHUFFLES(T)                                                                                         \
  T __shfl_sync(unsigned, T, int, int width = warpSize), __shfl_xor_sync(unsigned, T, int, int width = warpSize);      \
  T __shfl_up_sync(unsigned, T, unsigned, int width = warpSize),                                                       \
      __shfl_down_sync(unsigned, T, unsigned, int width = warpSize);
#define __WARPLINT_WARP_FUNCTIONS(T)                                                                                   \
  __WARPLINT_SHUFFLES(T)                                                                                               \
  unsigned __match_any_sync(unsigned, T);                                                                              \
  inline unsigned __match_all_sync(unsigned mask, T value, int *agree) {                                               \
    return (*agree = __match_any_sync(mask, value) == mask) ? mask : 0;                                                \
  }
__WARPLINT_WARP_FUNCTIONS(int)
__WARPLINT_WARP_FUNCTIONS(unsigned)
__WARPLINT_WARP_FUNCTIONS(long)
__WARPLINT_WARP_FUNCTIONS(unsigned long)
__WARPLINT_WARP_FUNCTIONS(long long)
__WARPLINT_WARP_FUNCTIONS(unsigned long long)
__WARPLINT_WARP_FUNCTIONS(float)
__WARPLINT_WARP_FUNCTIONS(double)
// With no mask, as in HIP and before Volta, the lanes that arrive take part. The conversion lets a project's own
// functions of these names win.
struct __warplint_operand {
  __warplint_operand(int number) : number(number) {}
  int number;
};
#define __WARPLINT_UNMASKED(name)                                                                                      \
  template <typename T> T name(T value, __warplint_operand operand, int width = warpSize) {                            \
    return name##_sync(__activemask(), value, operand.number, width);                                                  \
  }
__WARPLINT_UNMASKED(__shfl)
__WARPLINT_UNMASKED(__shfl_up)
__WARPLINT_UNMASKED(__shfl_down)
__WARPLINT_UNMASKED(__shfl_xor)
inline unsigned __ballot(__warplint_operand vote) { return __ballot_sync(__activemask(), vote.number); }
inline int __any(__warplint_operand vote) { return __any_sync(__activemask(), vote.number); }
inline int __all(__warplint_operand vote) { return __all_sync(__activemask(), vote.number); }
int __reduce_add_sync(unsigned, int), __reduce_min_sync(unsigned, int), __reduce_max_sync(unsigned, int);
unsigned __reduce_add_sync(unsigned, unsigned), __reduce_min_sync(unsigned, unsigned),
    __reduce_max_sync(unsigned, unsigned);
unsigned __reduce_and_sync(unsigned, unsigned), __reduce_or_sync(unsigned, unsigned),
    __reduce_xor_sync(unsigned, unsigned);

#define __WARPLINT_ATOMIC(name, T, ...)                                                                                \
  T name(T *, __VA_ARGS__), name##_block(T *, __VA_ARGS__), name##_system(T *, __VA_ARGS__);
#define __WARPLINT_INTEGER_ATOMICS(T)                                                                                  \
  __WARPLINT_ATOMIC(atomicMin, T, T)                                                                                   \
  __WARPLINT_ATOMIC(atomicMax, T, T)                                                                                   \
  __WARPLINT_ATOMIC(atomicAnd, T, T)                                                                                   \
  __WARPLINT_ATOMIC(atomicOr, T, T)                                                                                    \
  __WARPLINT_ATOMIC(atomicXor, T, T)
#define __WARPLINT_WORD_ATOMICS(T)                                                                                     \
  __WARPLINT_INTEGER_ATOMICS(T)                                                                                        \
  __WARPLINT_ATOMIC(atomicAdd, T, T)                                                                                   \
  __WARPLINT_ATOMIC(atomicExch, T, T)                                                                                  \
  __WARPLINT_ATOMIC(atomicCAS, T, T, T)
__WARPLINT_WORD_ATOMICS(int)
__WARPLINT_WORD_ATOMICS(unsigned)
__WARPLINT_WORD_ATOMICS(unsigned long long)
__WARPLINT_INTEGER_ATOMICS(long long)
__WARPLINT_ATOMIC(atomicSub, int, int)
__WARPLINT_ATOMIC(atomicSub, unsigned, unsigned)
__WARPLINT_ATOMIC(atomicInc, unsigned, unsigned)
__WARPLINT_ATOMIC(atomicDec, unsigned, unsigned)
__WARPLINT_ATOMIC(atomicCAS, unsigned short, unsigned short, unsigned short)
__WARPLINT_ATOMIC(atomicExch, float, float)
__WARPLINT_ATOMIC(atomicAdd, float, float)
__WARPLINT_ATOMIC(atomicAdd, double, double)
__WARPLINT_ATOMIC(atomicAdd, float2, float2)
__WARPLINT_ATOMIC(atomicAdd, float4, float4)

template <typename T> struct __warplint_same {
  using type = T;
};
#define __WARPLINT_LOAD(name) template <typename T> T name(const T *);
#define __WARPLINT_STORE(name) template <typename T> void name(T *, typename __warplint_same<T>::type);
__WARPLINT_LOAD(__ldg)
__WARPLINT_LOAD(__ldca)
__WARPLINT_LOAD(__ldcg)
__WARPLINT_LOAD(__ldcs)
__WARPLINT_LOAD(__ldlu)
__WARPLINT_LOAD(__ldcv)
__WARPLINT_STORE(__stwb)
__WARPLINT_STORE(__stcg)
__WARPLINT_STORE(__stcs)
__WARPLINT_STORE(__stwt)

size_t __cvta_generic_to_shared(const void *), __cvta_generic_to_global(const void *);
void *__cvta_shared_to_generic(size_t), *__cvta_global_to_generic(size_t);
size_t __cvta_generic_to_constant(const void *), __cvta_generic_to_local(const void *),
    __cvta_generic_to_grid_constant(const void *);
void *__cvta_constant_to_generic(size_t), *__cvta_local_to_generic(size_t), *__cvta_grid_constant_to_generic(size_t);
void *__nv_aligned_device_malloc(size_t, size_t);
inline void *__nv_associate_access_property(const void *address, unsigned long long) { return (void *)address; }
unsigned __isGridConstant(const void *);
unsigned __isShared(const void *), __isGlobal(const void *), __isLocal(const void *), __isConstant(const void *);

int __popc(unsigned), __popcll(unsigned long long), __ffs(int), __ffsll(long long), __clz(int), __clzll(long long);
int __mul24(int, int), __mulhi(int, int), __hadd(int, int), __rhadd(int, int);
unsigned __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned), __brev(unsigned), __fns(unsigned, unsigned, int);
unsigned __sad(int, int, unsigned), __usad(unsigned, unsigned, unsigned), __uhadd(unsigned, unsigned);
unsigned __byte_perm(unsigned, unsigned, unsigned), __urhadd(unsigned, unsigned), __nv_bswap32(unsigned);
unsigned short __nv_bswap16(unsigned short);
unsigned long long __nv_bswap64(unsigned long long);
unsigned __funnelshift_l(unsigned, unsigned, unsigned), __funnelshift_lc(unsigned, unsigned, unsigned);
unsigned __funnelshift_r(unsigned, unsigned, unsigned), __funnelshift_rc(unsigned, unsigned, unsigned);
long long __mul64hi(long long, long long);
unsigned long long __umul64hi(unsigned long long, unsigned long long), __brevll(unsigned long long);
int __dp4a(int, int, int), __dp4a(char4, char4, int), __dp2a_lo(int, int, int), __dp2a_hi(int, int, int);
unsigned __dp4a(unsigned, unsigned, unsigned), __dp4a(uchar4, uchar4, unsigned);

#define __WARPLINT_SIMD(name) unsigned __v##name##2(unsigned, unsigned), __v##name##4(unsigned, unsigned);
#define __WARPLINT_SIMD_BY_SIGN(name) __WARPLINT_SIMD(name##s) __WARPLINT_SIMD(name##u)
__WARPLINT_SIMD(add)
__WARPLINT_SIMD(addss)
__WARPLINT_SIMD(addus)
__WARPLINT_SIMD(sub)
__WARPLINT_SIMD(subss)
__WARPLINT_SIMD(subus)
__WARPLINT_SIMD(cmpeq)
__WARPLINT_SIMD(cmpne)
__WARPLINT_SIMD(seteq)
__WARPLINT_SIMD(setne)
__WARPLINT_SIMD_BY_SIGN(cmplt)
__WARPLINT_SIMD_BY_SIGN(cmple)
__WARPLINT_SIMD_BY_SIGN(cmpgt)
__WARPLINT_SIMD_BY_SIGN(cmpge)
__WARPLINT_SIMD_BY_SIGN(min)
__WARPLINT_SIMD_BY_SIGN(max)
__WARPLINT_SIMD_BY_SIGN(avg)
__WARPLINT_SIMD_BY_SIGN(sad)
__WARPLINT_SIMD_BY_SIGN(absdiff)
__WARPLINT_SIMD_BY_SIGN(setlt)
__WARPLINT_SIMD_BY_SIGN(setle)
__WARPLINT_SIMD_BY_SIGN(setgt)
__WARPLINT_SIMD_BY_SIGN(setge)
__WARPLINT_SIMD(haddu)
unsigned __vabs2(unsigned), __vabs4(unsigned), __vabsss2(unsigned), __vabsss4(unsigned);
unsigned __vneg2(unsigned), __vneg4(unsigned), __vnegss2(unsigned), __vnegss4(unsigned);

// DPX. The forms on whole words are spelled out, since they may clamp an index.
#define __WARPLINT_DPX_WORDS(pick, name, T)                                                                            \
  inline T __vi##pick##3_##name(T a, T b, T c) { return pick(pick(a, b), c); }                                         \
  inline T __viadd##pick##_##name(T a, T b, T c) { return pick(a + b, c); }                                            \
  T __vib##pick##_##name(T, T, bool *);
#define __WARPLINT_DPX_PAIRS(pick, name)                                                                               \
  unsigned __vi##pick##3_##name(unsigned, unsigned, unsigned), __viadd##pick##_##name(unsigned, unsigned, unsigned);
#define __WARPLINT_DPX(pick)                                                                                           \
  int pick(int, int);                                                                                                  \
  unsigned pick(unsigned, unsigned);                                                                                   \
  __WARPLINT_DPX_WORDS(pick, s32, int)                                                                                 \
  __WARPLINT_DPX_WORDS(pick, u32, unsigned)                                                                            \
  __WARPLINT_DPX_PAIRS(pick, s16x2)                                                                                    \
  __WARPLINT_DPX_PAIRS(pick, u16x2)                                                                                    \
  __WARPLINT_DPX_PAIRS(pick, s16x2_relu)                                                                               \
  unsigned __vi##pick##_s16x2_relu(unsigned, unsigned), __vib##pick##_s16x2(unsigned, unsigned, bool *, bool *),       \
      __vib##pick##_u16x2(unsigned, unsigned, bool *, bool *);                                                         \
  inline int __vi##pick##_s32_relu(int a, int b) { return max(pick(a, b), 0); }                                        \
  inline int __vi##pick##3_s32_relu(int a, int b, int c) { return max(__vi##pick##3_s32(a, b, c), 0); }                \
  inline int __viadd##pick##_s32_relu(int a, int b, int c) { return max(pick(a + b, c), 0); }
__WARPLINT_DPX(max)
__WARPLINT_DPX(min)

#define __WARPLINT_TEXTURE(name)                                                                                       \
  template <typename T, typename... Coordinates> T name(cudaTextureObject_t, Coordinates...);                          \
  template <typename T, typename... Coordinates> void name(T *, cudaTextureObject_t, Coordinates...);
#define __WARPLINT_SURFACE(shape)                                                                                      \
  __WARPLINT_TEXTURE(surf##shape##read)                                                                                \
  template <typename T, typename... Coordinates> void surf##shape##write(T, cudaSurfaceObject_t, Coordinates...);
#define __WARPLINT_SAMPLED(shape)                                                                                      \
  __WARPLINT_TEXTURE(tex##shape)                                                                                       \
  __WARPLINT_TEXTURE(tex##shape##Lod) __WARPLINT_TEXTURE(tex##shape##Grad) __WARPLINT_SURFACE(shape)
__WARPLINT_TEXTURE(tex1Dfetch)
__WARPLINT_TEXTURE(tex2Dgather)
__WARPLINT_SAMPLED(1D)
__WARPLINT_SAMPLED(2D)
__WARPLINT_SAMPLED(3D)
__WARPLINT_SAMPLED(1DLayered)
__WARPLINT_SAMPLED(2DLayered)
__WARPLINT_SAMPLED(Cubemap)
__WARPLINT_SAMPLED(CubemapLayered)

// A 16-bit float type and its pair, declared once for `half` and once for `bfloat16`. The includer defines the
// types as __WARPLINT_ONE and __WARPLINT_TWO, and __WARPLINT_NAME to splice the type's name into a function's.
#define __WARPLINT_PASTE_RAW(T) T##_raw
#define __WARPLINT_RAW(T) __WARPLINT_PASTE_RAW(T)
#pragma clang force_cuda_host_device begin

struct __WARPLINT_ONE;
struct __WARPLINT_RAW(__WARPLINT_ONE) {
  unsigned short x;
};
struct alignas(4) __WARPLINT_RAW(__WARPLINT_TWO) {
  unsigned short x, y;
};
float __WARPLINT_NAME(__, 2float)(__WARPLINT_ONE);

struct __WARPLINT_ONE {
  __WARPLINT_ONE() = default;
  constexpr __WARPLINT_ONE(const __WARPLINT_RAW(__WARPLINT_ONE) & raw) : __x(raw.x) {}
  __WARPLINT_ONE(float);
  __WARPLINT_ONE(double);
  __WARPLINT_ONE(int);
  __WARPLINT_ONE(unsigned);
  __WARPLINT_ONE(long);
  __WARPLINT_ONE(unsigned long);
  __WARPLINT_ONE(long long);
  __WARPLINT_ONE(unsigned long long);
  template <typename Other, typename = typename Other::__is_short_float> explicit __WARPLINT_ONE(Other);
  operator float() const { return __WARPLINT_NAME(__, 2float)(*this); }
  operator __WARPLINT_RAW(__WARPLINT_ONE)() const { return {__x}; }

  using __is_short_float = void;
  unsigned short __x;
};

struct alignas(4) __WARPLINT_TWO {
  __WARPLINT_TWO() = default;
  constexpr __WARPLINT_TWO(const __WARPLINT_ONE &low, const __WARPLINT_ONE &high) : x(low), y(high) {}
  __WARPLINT_TWO(const __WARPLINT_RAW(__WARPLINT_TWO) &);
  operator __WARPLINT_RAW(__WARPLINT_TWO)() const { return {x.__x, y.__x}; }

  __WARPLINT_ONE x, y;
};

#define __WARPLINT_OPERATOR(T, op)                                                                                     \
  T operator op(T, T);                                                                                                 \
  inline T &operator op## = (T & a, T b) { return a = a op b; }
#define __WARPLINT_FUNCTIONS(T, pair)                                                                                  \
  __WARPLINT_OPERATOR(T, +)                                                                                            \
  __WARPLINT_OPERATOR(T, -)                                                                                            \
  __WARPLINT_OPERATOR(T, *)                                                                                            \
  __WARPLINT_OPERATOR(T, /) T operator-(T), operator+(T), __hneg##pair(T), __habs##pair(T), atomicAdd(T *, T);         \
  bool operator==(T, T), operator!=(T, T), operator<(T, T), operator<=(T, T), operator>(T, T), operator>=(T, T);       \
  T __hadd##pair(T, T), __hsub##pair(T, T), __hmul##pair(T, T), __h##pair##div(T, T), __hfma##pair(T, T, T);           \
  T __hadd##pair##_rn(T, T), __hsub##pair##_rn(T, T), __hmul##pair##_rn(T, T), __hfma##pair##_relu(T, T, T);           \
  T __hadd##pair##_sat(T, T), __hsub##pair##_sat(T, T), __hmul##pair##_sat(T, T), __hfma##pair##_sat(T, T, T);         \
  T __hmax##pair(T, T), __hmin##pair(T, T), __hmax##pair##_nan(T, T), __hmin##pair##_nan(T, T);                        \
  T h##pair##exp(T), h##pair##exp2(T), h##pair##exp10(T), h##pair##log(T), h##pair##log2(T), h##pair##log10(T);        \
  T h##pair##sqrt(T), h##pair##rsqrt(T), h##pair##rcp(T), h##pair##sin(T), h##pair##cos(T), h##pair##tanh(T);          \
  T h##pair##floor(T), h##pair##ceil(T), h##pair##trunc(T), h##pair##rint(T);                                          \
  __WARPLINT_SHUFFLES(T)
__WARPLINT_FUNCTIONS(__WARPLINT_ONE, )
__WARPLINT_FUNCTIONS(__WARPLINT_TWO, 2)

#define __WARPLINT_COMPARISON(name)                                                                                    \
  bool __h##name(__WARPLINT_ONE, __WARPLINT_ONE), __hb##name##2(__WARPLINT_TWO, __WARPLINT_TWO);                       \
  __WARPLINT_TWO __h##name##2(__WARPLINT_TWO, __WARPLINT_TWO);                                                         \
  unsigned __h##name##2_mask(__WARPLINT_TWO, __WARPLINT_TWO);
__WARPLINT_COMPARISON(eq)
__WARPLINT_COMPARISON(ne)
__WARPLINT_COMPARISON(lt)
__WARPLINT_COMPARISON(le)
__WARPLINT_COMPARISON(gt)
__WARPLINT_COMPARISON(ge)
__WARPLINT_COMPARISON(equ)
__WARPLINT_COMPARISON(neu)
__WARPLINT_COMPARISON(ltu)
__WARPLINT_COMPARISON(leu)
__WARPLINT_COMPARISON(gtu)
__WARPLINT_COMPARISON(geu)
bool __hisnan(__WARPLINT_ONE);
int __hisinf(__WARPLINT_ONE);

#define __WARPLINT_ROUNDED_AS(R, name, T) __WARPLINT_ROUNDED(R, name, T)
#define __WARPLINT_INTEGER(name, T)                                                                                    \
  __WARPLINT_ROUNDED_AS(__WARPLINT_ONE, __WARPLINT_NAME(__##name##2, ), T)                                             \
  __WARPLINT_ROUNDED_AS(T, __WARPLINT_NAME(__, 2##name), __WARPLINT_ONE)
__WARPLINT_INTEGER(short, short)
__WARPLINT_INTEGER(ushort, unsigned short)
__WARPLINT_INTEGER(int, int)
__WARPLINT_INTEGER(uint, unsigned)
__WARPLINT_INTEGER(ll, long long)
__WARPLINT_INTEGER(ull, unsigned long long)
__WARPLINT_ROUNDED_AS(__WARPLINT_ONE, __WARPLINT_NAME(__float2, ), float)
__WARPLINT_ONE __WARPLINT_NAME(__float2, )(float), __WARPLINT_NAME(__double2, )(double);
__WARPLINT_ONE __WARPLINT_NAME(__short_as_, )(short), __WARPLINT_NAME(__ushort_as_, )(unsigned short);
short __WARPLINT_NAME(__, _as_short)(__WARPLINT_ONE);
unsigned short __WARPLINT_NAME(__, _as_ushort)(__WARPLINT_ONE);

__WARPLINT_TWO __WARPLINT_NAME(__float2, 2_rn)(float), __WARPLINT_NAME(__floats2, 2_rn)(float, float);
__WARPLINT_TWO __WARPLINT_NAME(__float22, 2_rn)(float2), __lowhigh2highlow(__WARPLINT_TWO);
__WARPLINT_TWO __WARPLINT_NAME(make_, 2)(__WARPLINT_ONE, __WARPLINT_ONE);
__WARPLINT_TWO __WARPLINT_NAME(__halves2, 2)(__WARPLINT_ONE, __WARPLINT_ONE);
__WARPLINT_TWO __WARPLINT_NAME(__low2, 2)(__WARPLINT_TWO), __WARPLINT_NAME(__high2, 2)(__WARPLINT_TWO);
__WARPLINT_TWO __WARPLINT_NAME(__lows2, 2)(__WARPLINT_TWO, __WARPLINT_TWO);
__WARPLINT_TWO __WARPLINT_NAME(__highs2, 2)(__WARPLINT_TWO, __WARPLINT_TWO);
__WARPLINT_ONE __WARPLINT_NAME(__low2, )(__WARPLINT_TWO), __WARPLINT_NAME(__high2, )(__WARPLINT_TWO);
float2 __WARPLINT_NAME(__, 22float2)(__WARPLINT_TWO);
float __low2float(__WARPLINT_TWO), __high2float(__WARPLINT_TWO);

#pragma clang force_cuda_host_device end
#undef __WARPLINT_ONE
#undef __WARPLINT_TWO
#undef __WARPLINT_NAME

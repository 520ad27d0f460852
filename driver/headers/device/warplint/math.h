// The mathematical functions that CUDA adds to the C library's.
#define __WARPLINT_MIN_MAX(R, A, B) R min(A, B), max(A, B);
#define __WARPLINT_MIN_MAX_OF(T)                                                                                       \
  __WARPLINT_MIN_MAX(T, T, T)                                                                                          \
  __WARPLINT_MIN_MAX(unsigned T, unsigned T, unsigned T)                                                               \
  __WARPLINT_MIN_MAX(unsigned T, T, unsigned T)                                                                        \
  __WARPLINT_MIN_MAX(unsigned T, unsigned T, T)
__WARPLINT_MIN_MAX_OF(int)
__WARPLINT_MIN_MAX_OF(long)
__WARPLINT_MIN_MAX_OF(long long)
__WARPLINT_MIN_MAX(float, float, float)
__WARPLINT_MIN_MAX(double, double, double)
__WARPLINT_MIN_MAX(double, float, double)
__WARPLINT_MIN_MAX(double, double, float)
unsigned umin(unsigned, unsigned), umax(unsigned, unsigned);
long long llmin(long long, long long), llmax(long long, long long);
unsigned long long ullmin(unsigned long long, unsigned long long), ullmax(unsigned long long, unsigned long long);

// Declared as a recent C library declares some of them.
#define __WARPLINT_UNARY(name)                                                                                         \
  extern "C" float name##f(float) noexcept;                                                                            \
  extern "C" double name(double) noexcept;                                                                             \
  float name(float);
__WARPLINT_UNARY(rsqrt)
__WARPLINT_UNARY(rcbrt)
__WARPLINT_UNARY(sinpi)
__WARPLINT_UNARY(cospi)
__WARPLINT_UNARY(erfinv)
__WARPLINT_UNARY(erfcinv)
__WARPLINT_UNARY(erfcx)
__WARPLINT_UNARY(normcdf)
__WARPLINT_UNARY(normcdfinv)
__WARPLINT_UNARY(cyl_bessel_i0)
__WARPLINT_UNARY(cyl_bessel_i1)
float rhypotf(float, float), norm3df(float, float, float), rnorm3df(float, float, float), fdividef(float, float);
double rhypot(double, double), norm3d(double, double, double), rnorm3d(double, double, double);
float norm4df(float, float, float, float), rnorm4df(float, float, float, float), normf(int, const float *),
    rnormf(int, const float *);
double norm4d(double, double, double, double), rnorm4d(double, double, double, double), norm(int, const double *),
    rnorm(int, const double *), fdivide(double, double);
void sincos(float, float *, float *), sincospif(float, float *, float *), sincospi(double, double *, double *);

// glibc has these names too, for the host; the pragma around its header has made them usable on the device.
#ifndef __GLIBC__
float __expf(float), __exp10f(float), __logf(float), __log2f(float), __log10f(float), __powf(float, float);
float __sinf(float), __cosf(float), __tanf(float), __tanhf(float);
void __sincosf(float, float *, float *);
#endif
float __saturatef(float), __fdividef(float, float), __frsqrt_rn(float);

#define __WARPLINT_ROUNDED(R, name, ...)                                                                               \
  R name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__);
#define __WARPLINT_ARITHMETIC(T, prefix)                                                                               \
  __WARPLINT_ROUNDED(T, prefix##add, T, T)                                                                             \
  __WARPLINT_ROUNDED(T, prefix##sub, T, T)                                                                             \
  __WARPLINT_ROUNDED(T, prefix##mul, T, T)                                                                             \
  __WARPLINT_ROUNDED(T, prefix##div, T, T)                                                                             \
  __WARPLINT_ROUNDED(T, prefix##rcp, T)                                                                                \
  __WARPLINT_ROUNDED(T, prefix##sqrt, T)
__WARPLINT_ARITHMETIC(float, __f)
__WARPLINT_ARITHMETIC(double, __d)
__WARPLINT_ROUNDED(float, __fmaf, float, float, float)
__WARPLINT_ROUNDED(float, __fmaf_ieee, float, float, float)
__WARPLINT_ROUNDED(double, __fma, double, double, double)
__WARPLINT_ROUNDED(float, __double2float, double)
#define __WARPLINT_CONVERSIONS(name, T)                                                                                \
  __WARPLINT_ROUNDED(T, __float2##name, float)                                                                         \
  __WARPLINT_ROUNDED(T, __double2##name, double)                                                                       \
  __WARPLINT_ROUNDED(float, __##name##2float, T)                                                                       \
  __WARPLINT_ROUNDED(double, __##name##2double, T)
__WARPLINT_CONVERSIONS(int, int)
__WARPLINT_CONVERSIONS(uint, unsigned)
__WARPLINT_CONVERSIONS(ll, long long)
__WARPLINT_CONVERSIONS(ull, unsigned long long)
float __int_as_float(int), __uint_as_float(unsigned);
int __float_as_int(float), __double2hiint(double), __double2loint(double);
unsigned __float_as_uint(float);
double __longlong_as_double(long long), __hiloint2double(int, int);
long long __double_as_longlong(double);

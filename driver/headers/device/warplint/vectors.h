// Constructors for the vector types.
#define __WARPLINT_MAKE(name, T)                                                                                       \
  inline name##1 make_##name##1(T x) { return {x}; }                                                                   \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                                           \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                                   \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__WARPLINT_MAKE(char, signed char)
__WARPLINT_MAKE(uchar, unsigned char)
__WARPLINT_MAKE(short, short)
__WARPLINT_MAKE(ushort, unsigned short)
__WARPLINT_MAKE(int, int)
__WARPLINT_MAKE(uint, unsigned)
__WARPLINT_MAKE(long, long)
__WARPLINT_MAKE(ulong, unsigned long)
__WARPLINT_MAKE(longlong, long long)
__WARPLINT_MAKE(ulonglong, unsigned long long)
__WARPLINT_MAKE(float, float)
__WARPLINT_MAKE(double, double)

#if CUDART_VERSION >= 13000
#define __WARPLINT_MAKE_ALIGNED(name, T)                                                                               \
  inline name##4_16a make_##name##4_16a(T x, T y, T z, T w) { return {x, y, z, w}; }                                   \
  inline name##4_32a make_##name##4_32a(T x, T y, T z, T w) { return {x, y, z, w}; }
__WARPLINT_MAKE_ALIGNED(long, long)
__WARPLINT_MAKE_ALIGNED(ulong, unsigned long)
__WARPLINT_MAKE_ALIGNED(longlong, long long)
__WARPLINT_MAKE_ALIGNED(ulonglong, unsigned long long)
__WARPLINT_MAKE_ALIGNED(double, double)
#endif

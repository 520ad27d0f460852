// Texture references, which CUDA 12 removed. They are declared only for a file that asks for `texture<...>`, since
// newer code is free to use that name.
#ifndef cudaTextureType1D
#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0C
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaTextureTypeCubemapLayered 0xFC
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
#endif

template <typename T, int Shape = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
  int normalized, filterMode, addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

/// What a read gives: the element itself, or as many floats as it has channels.
template <typename T, cudaTextureReadMode Mode> struct __warplint_texel {
  using type = T;
};
template <typename T> struct __warplint_texel<T, cudaReadModeNormalizedFloat> {
  template <typename U> static std::conditional_t<sizeof(U) == 2 * sizeof(U::x), float2, float4> of(decltype(U::y) *);
  template <typename U> static float of(...);
  using type = decltype(of<T>(nullptr));
};

#define __WARPLINT_TEXTURE_REFERENCE(name)                                                                             \
  template <typename T, int Shape, cudaTextureReadMode Mode, typename... Coordinates>                                  \
  __device__ typename __warplint_texel<T, Mode>::type name(const texture<T, Shape, Mode> &, Coordinates... at) {       \
    return name<typename __warplint_texel<T, Mode>::type>(cudaTextureObject_t{}, at...);                               \
  }
__WARPLINT_TEXTURE_REFERENCE(tex1Dfetch)
__WARPLINT_TEXTURE_REFERENCE(tex1D)
__WARPLINT_TEXTURE_REFERENCE(tex2D)
__WARPLINT_TEXTURE_REFERENCE(tex3D)
__WARPLINT_TEXTURE_REFERENCE(tex1DLayered)
__WARPLINT_TEXTURE_REFERENCE(tex2DLayered)
__WARPLINT_TEXTURE_REFERENCE(texCubemap)
__WARPLINT_TEXTURE_REFERENCE(texCubemapLayered)

template <typename... Arguments> cudaError_t cudaBindTexture(const Arguments &...);
template <typename... Arguments> cudaError_t cudaBindTexture2D(const Arguments &...);
template <typename... Arguments> cudaError_t cudaBindTextureToArray(const Arguments &...);
template <typename Texture> cudaError_t cudaUnbindTexture(const Texture &);

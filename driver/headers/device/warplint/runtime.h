// The runtime's C++ overloads, and the calls that Clang makes of `<<<>>>`.
extern "C" {
__host__ __device__ unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
__host__ __device__ int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
__device__ cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned, cudaStream_t);
__device__ void *cudaGetParameterBuffer(size_t, size_t);
}
__device__ void cudaGraphSetConditional(unsigned long long, unsigned);

template <typename T> __host__ __device__ cudaError_t cudaMalloc(T **, size_t);
template <typename T> cudaError_t cudaMallocHost(T **, size_t, unsigned = 0);
template <typename T> cudaError_t cudaHostAlloc(T **, size_t, unsigned);
template <typename T> cudaError_t cudaMallocManaged(T **, size_t, unsigned = 1);
template <typename T> cudaError_t cudaMallocPitch(T **, size_t *, size_t, size_t);
template <typename T, typename... Rest> cudaError_t cudaMallocAsync(T **, size_t, Rest...);
template <typename T> cudaError_t cudaHostGetDevicePointer(T **, void *, unsigned);
template <typename T, typename... Rest> cudaError_t cudaMemcpyToSymbol(const T &, const void *, Rest...);
template <typename T, typename... Rest> cudaError_t cudaMemcpyToSymbolAsync(const T &, const void *, Rest...);
template <typename T, typename... Rest> cudaError_t cudaMemcpyFromSymbol(void *, const T &, Rest...);
template <typename T, typename... Rest> cudaError_t cudaMemcpyFromSymbolAsync(void *, const T &, Rest...);
template <typename T> cudaError_t cudaGetSymbolAddress(void **, const T &);
template <typename T> cudaError_t cudaGetSymbolSize(size_t *, const T &);
cudaError_t cudaEventCreate(cudaEvent_t *, unsigned);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, cudaGraphNode_t *, char *, size_t);
cudaExtent make_cudaExtent(size_t, size_t, size_t);
cudaPitchedPtr make_cudaPitchedPtr(void *, size_t, size_t, size_t);
cudaPos make_cudaPos(size_t, size_t, size_t);

template <typename Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, cudaFuncAttribute, int);
template <typename Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel *, cudaFuncCache);
template <typename Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Kernel *);
template <typename Kernel> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, Kernel, int, size_t);
template <typename Kernel> cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, Kernel, size_t = 0, int = 0);
template <typename Kernel>
cudaError_t cudaLaunchKernel(Kernel *, dim3, dim3, void **, size_t = 0, cudaStream_t = nullptr);
template <typename Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel *, dim3, dim3, void **, size_t = 0, cudaStream_t = nullptr);
template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *, void (*)(Parameters...), Arguments &&...);

template <typename T> cudaChannelFormatDesc cudaCreateChannelDesc();

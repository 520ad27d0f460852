// Launches that a recording could take for one another: a graph's nodes, lambdas, and memory in several mappings.
#include <cooperative_groups.h>
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

__global__ void scale(float *y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] *= 2;
}
template <typename F> __global__ void each(F f) { f(blockIdx.x * blockDim.x + threadIdx.x); }
__global__ void gather(float *y, const float *x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i * 32];
}
__global__ void together(float *y, const float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = x[i * 32];
  cooperative_groups::this_grid().sync();
}

constexpr size_t kPiece = 32 << 20, kPieces = 4;

float *mapPieces() {
  CUdeviceptr start = 0;
  cuMemAddressReserve(&start, kPiece * kPieces, 0, 0, 0);
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  for (size_t piece = 0; piece < kPieces; ++piece) {
    CUmemGenericAllocationHandle handle{};
    cuMemCreate(&handle, kPiece, &kind, 0);
    cuMemMap(start + piece * kPiece, kPiece, 0, handle, 0);
  }
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  cuMemSetAccess(start, kPiece * kPieces, &access, 1);
  return reinterpret_cast<float *>(start);
}

cudaGraph_t twoScalings(cudaStream_t stream, float *y, int blocks, int count) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scale<<<1056, 256, 0, stream>>>(y, 1 << 24);
  scale<<<blocks, 256, 0, stream>>>(y, count);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

int main() {
  float *y = nullptr;
  cudaMalloc(&y, 64 << 20);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cudaGraphExec_t run = nullptr;
  cudaGraphInstantiate(&run, twoScalings(stream, y, 1056, 1 << 10));
  for (int round = 0; round < 10; ++round)
    cudaGraphLaunch(run, stream);
  cudaGraphExecUpdateResultInfo update;
  cudaGraphExecUpdate(run, twoScalings(stream, y, 2048, 1 << 20), &update);
  for (int round = 0; round < 5; ++round)
    cudaGraphLaunch(run, stream);

  const int step = 1, by = 64;
  each<<<4096, 256>>>([=] __device__(int i) { y[i] += y[(1 << 22) + i * step]; });
  each<<<4096, 256>>>([=] __host__ __device__(int i) { y[i] += y[(1 << 22) + i + by]; });
  float *x = mapPieces();
  gather<<<4096, 256>>>(y, x);
  int count = 1 << 20;
  void *arguments[] = {&y, &x, &count};
  cudaLaunchCooperativeKernel(together, 528, 256, arguments);
  if (fork() == 0)
    std::exit(0);
  wait(nullptr);
  return cudaDeviceSynchronize();
}

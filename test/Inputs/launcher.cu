// Launches kernels in every way that `record` must see. `launcher COUNT [die]`.
#include <cstdlib>
#include <unistd.h>

__global__ void plain(float *x, int n) { x[threadIdx.x] += n; }
__global__ void extended(float *x, int n) { x[threadIdx.x] += n; }
__global__ void cooperative(float *x, int n) { x[threadIdx.x] += n; }
__global__ void captured(float *x, int n) { x[threadIdx.x] += n; }
__global__ void node(float *x, int n) { x[threadIdx.x] += n; }

int main(int argc, char **argv) {
  float *x;
  cudaMalloc(&x, 4096);
  for (int i = 0; i < std::atoi(argv[1]); ++i)
    plain<<<1, 64>>>(x, i);
  int seven = 7;
  void *arguments[] = {&x, &seven};
  cudaLaunchConfig_t config{2, 64};
  cudaLaunchKernelEx(&config, extended, x, seven);
  cudaLaunchCooperativeKernel((void *)cooperative, 3, 64, arguments);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphNode_t added;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  captured<<<4, 64, 0, stream>>>(x, seven);
  cudaStreamEndCapture(stream, &graph);
  const cudaKernelNodeParams parameters{(void *)node, 5, 64, 0, arguments};
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &parameters);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 3; ++i)
    cudaGraphLaunch(executable, stream);
  const bool failed = cudaDeviceSynchronize() != cudaSuccess;
  if (argc > 2)
    std::abort();
  return failed ? 1 : 3;
}

// A small PyTorch extension, for timing warplint on PyTorch's real headers.
#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

template <typename scalar_t>
__global__ void scale_rows(scalar_t *out, const scalar_t *in, const scalar_t *by, int rows, int width) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < width)
    for (int row = blockIdx.y; row < rows; row += gridDim.y)
      out[row * width + column] = in[row * width + column] * by[row];
}

torch::Tensor scale(const torch::Tensor &in, const torch::Tensor &by) {
  TORCH_CHECK(in.is_cuda() && in.dim() == 2, "expected a matrix on the GPU");
  const int rows = in.size(0), width = in.size(1);
  torch::Tensor out = torch::empty_like(in);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(in.scalar_type(), "scale", [&] {
    scale_rows<<<dim3((width + 255) / 256, 1024), 256, 0, at::cuda::getCurrentCUDAStream()>>>(
        out.data_ptr<scalar_t>(), in.data_ptr<scalar_t>(), by.data_ptr<scalar_t>(), rows, width);
  });
  return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("scale", &scale); }

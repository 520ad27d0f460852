// A PyTorch extension whose kernel needs more than the stand-in has, so that PyTorch's own headers are parsed.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/detail/IntegerDivider.cuh>
#include <torch/extension.h>

using Divider = at::cuda::detail::IntDivider<unsigned>;

template <typename scalar_t>
__global__ void gather_rows(scalar_t *out, const scalar_t *in, const int64_t *rows, Divider width, unsigned count) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count)
    out[at] = in[rows[width.div(at)] * width.divisor + width.mod(at)];
}

torch::Tensor gather(const torch::Tensor &in, const torch::Tensor &rows) {
  TORCH_CHECK(in.is_cuda() && in.dim() == 2, "expected a matrix on the GPU");
  torch::Tensor out = torch::empty({rows.size(0), in.size(1)}, in.options());
  const unsigned count = out.numel();
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(in.scalar_type(), "gather", [&] {
    gather_rows<<<(count + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(
        out.data_ptr<scalar_t>(), in.data_ptr<scalar_t>(), rows.data_ptr<int64_t>(), Divider(in.size(1)), count);
  });
  return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("gather", &gather); }

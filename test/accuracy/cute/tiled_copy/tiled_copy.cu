// A tile goes through shared memory by tiled copies. The threads' layout decides the sectors, and the swizzle the banks.
#include <cute/tensor.hpp>

using namespace cute;
constexpr int kRows = 16384, kColumns = 1024;
using Whole = Layout<Shape<Int<kRows>, Int<kColumns>>, Stride<Int<kColumns>, _1>>;
using Square = Shape<_32, _32>;
using Plain = Layout<Square, Stride<_32, _1>>;
using AlongRows = Layout<Shape<_4, _32>, Stride<_32, _1>>;
using DownColumns = Layout<Shape<_32, _4>>;

template <typename Threads> __device__ auto sliceOf() {
  return make_tiled_copy(Copy_Atom<UniversalCopy<float>, float>{}, Threads{}).get_slice(threadIdx.x);
}

template <typename T> __device__ auto tileOf(T *data) {
  return local_tile(make_tensor(make_gmem_ptr(data), Whole{}), Square{}, make_coord(blockIdx.y, blockIdx.x));
}

__global__ void copy_down_columns(const float *in, float *out) {
  auto slice = sliceOf<DownColumns>();
  copy(slice.partition_S(tileOf(in)), slice.partition_D(tileOf(out))); // expect: uncoalesced-access
}

__global__ void copy_along_rows(const float *in, float *out) {
  auto slice = sliceOf<AlongRows>();
  copy(slice.partition_S(tileOf(in)), slice.partition_D(tileOf(out))); // expect-none
}

__global__ void flip_plain(const float *in, float *out) {
  __shared__ float buffer[32 * 32];
  Tensor staged = make_tensor(make_smem_ptr(buffer), Plain{});
  Tensor flipped = composition(staged, Plain{});
  auto slice = sliceOf<AlongRows>();
  copy(slice.partition_S(tileOf(in)), slice.partition_D(staged)); // expect-none
  __syncthreads();
  copy(slice.partition_S(flipped), slice.partition_D(tileOf(out))); // expect: bank-conflict
}

__global__ void flip_swizzled(const float *in, float *out) {
  __shared__ float buffer[32 * 32];
  Tensor staged = make_tensor(make_smem_ptr(buffer), composition(Swizzle<5, 0, 5>{}, Plain{}));
  Tensor flipped = composition(staged, Plain{});
  auto slice = sliceOf<AlongRows>();
  copy(slice.partition_S(tileOf(in)), slice.partition_D(staged)); // expect-none
  __syncthreads();
  copy(slice.partition_S(flipped), slice.partition_D(tileOf(out))); // expect-none
}

void run(const float *in, float *out) {
  const dim3 grid(kColumns / 32, kRows / 32);
  copy_down_columns<<<grid, 128>>>(in, out);
  copy_along_rows<<<grid, 128>>>(in, out);
  flip_plain<<<grid, 128>>>(in, out);
  flip_swizzled<<<grid, 128>>>(in, out);
}

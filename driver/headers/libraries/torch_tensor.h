// The host's side of PyTorch's tensors. A launch is lost if anything that it is made of does not compile, so the usual
// operations are declared, with any arguments where those do not decide a size.
#pragma once

namespace c10 {
using std::nullopt, std::optional;
using DeviceIndex = int8_t;

template <typename T> struct ArrayRef {
  ArrayRef();
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T> &);
  ArrayRef(const T &);
  ArrayRef(const T *, size_t);
  const T &operator[](size_t) const, &at(size_t) const, &front() const, &back() const;
  const T *begin() const, *end() const, *data() const;
  size_t size() const;
  bool empty() const, equals(ArrayRef) const, operator==(ArrayRef) const, operator!=(ArrayRef) const;
  ArrayRef slice(size_t, size_t = 0) const;
  std::vector<T> vec() const;
};
using IntArrayRef = ArrayRef<int64_t>;
template <typename... Range> int64_t multiply_integers(const Range &...);

struct Device {
  Device(DeviceType, int = -1);
  DeviceType type() const;
  int index() const;
  bool is_cuda() const, is_cpu() const, operator==(const Device &) const, operator!=(const Device &) const;
};

/// Any argument, a braced list too.
struct __Any {
  __Any();
  __Any(std::initializer_list<__Any>);
  template <typename T> __Any(const T &);
};
#define __WARPLINT_ANY __Any = {}, __Any = {}, __Any = {}, __Any = {}, __Any = {}

struct TensorOptions {
  template <typename... Options> TensorOptions(const Options &...);
  TensorOptions dtype(__Any) const, device(__Any, __Any = {}) const, layout(__Any) const, memory_format(__Any) const,
      pinned_memory(bool) const, requires_grad(bool) const;
};
} // namespace c10

namespace at {
using TensorList = ArrayRef<Tensor>;

// Each is a method, and a function of a tensor.
// clang-format off
#define __WARPLINT_OPERATIONS(X) \
  X(abs) X(add) X(all) X(any) X(argmax) X(argmin) X(argsort) X(bmm) X(clamp) X(clamp_max) X(clamp_min) X(cumsum) \
  X(div) X(eq) X(exp) X(flatten) X(flip) X(gather) X(ge) X(gt) X(index_select) X(le) X(log) X(lt) X(masked_fill) \
  X(masked_select) X(matmul) X(mean) X(mm) X(mul) X(narrow) X(ne) X(nonzero) X(norm) X(permute) X(pow) \
  X(repeat_interleave) X(roll) X(rsqrt) X(scatter) X(select) X(slice) X(softmax) X(sqrt) X(squeeze) X(sub) X(sum) \
  X(t) X(transpose) X(unsqueeze) X(where)
// clang-format on
#define __WARPLINT_METHOD(name) Tensor name(__WARPLINT_ANY) const;
#define __WARPLINT_FUNCTION(name) Tensor name(const Tensor &, __WARPLINT_ANY);
// clang-format off
#define __WARPLINT_METHODS(X) \
  X(add_) X(as_strided) X(clamp_) X(clone) X(contiguous) X(copy_) X(cpu) X(cuda) X(detach) X(div_) X(expand) \
  X(expand_as) X(fill_) X(index) X(index_add_) X(index_put_) X(masked_fill_) X(mul_) X(repeat) X(resize_) \
  X(resize_as_) X(scatter_) X(scatter_add_) X(squeeze_) X(sub_) X(to) X(toType) X(transpose_) X(type_as) \
  X(unsqueeze_) X(view_as) X(zero_)
// clang-format on

struct Tensor {
  int64_t size(int64_t) const, stride(int64_t) const, numel() const, dim() const, ndimension() const,
      element_size() const, itemsize() const, nbytes() const, storage_offset() const, get_device() const;
  IntArrayRef sizes() const, strides() const;
  bool is_contiguous(MemoryFormat = {}) const, is_cuda() const, is_cpu() const, is_floating_point() const,
      defined() const, requires_grad() const;
  ScalarType scalar_type() const, dtype() const, type() const;
  MemoryFormat suggest_memory_format() const;
  Device device() const;
  TensorOptions options() const;
  template <typename T> T item() const;

  __WARPLINT_OPERATIONS(__WARPLINT_METHOD)
  __WARPLINT_METHODS(__WARPLINT_METHOD)
  Tensor view(IntArrayRef) const, view(ScalarType) const, reshape(IntArrayRef) const;
  Tensor new_empty(IntArrayRef, __Any = {}) const, new_zeros(IntArrayRef, __Any = {}) const,
      new_ones(IntArrayRef, __Any = {}) const, new_full(IntArrayRef, __Any, __Any = {}) const;
  Tensor max() const, min() const, operator[](__Any) const, operator-() const, operator~() const;
  std::tuple<Tensor, Tensor> max(int64_t, bool = false) const, min(int64_t, bool = false) const,
      sort(__WARPLINT_ANY) const, topk(__WARPLINT_ANY) const;
  std::vector<Tensor> chunk(__WARPLINT_ANY) const, split(__WARPLINT_ANY) const, unbind(__WARPLINT_ANY) const;

  template <typename T = void> T *data_ptr() const;
  template <typename T = void> T *mutable_data_ptr() const;
  template <typename T = void> const T *const_data_ptr() const;
  template <typename T> T *data() const;
  template <typename T, size_t N> TensorAccessor<T, N> accessor() const;
  template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
  PackedTensorAccessor<T, N, Traits, Index> packed_accessor() const;
};
using TensorBase = Tensor;

__WARPLINT_OPERATIONS(__WARPLINT_FUNCTION)
#define __WARPLINT_TENSOR_OPERATOR(op)                                                                                 \
  Tensor operator op(const Tensor &, const Tensor &);                                                                  \
  Tensor operator op(const Tensor &, double);                                                                          \
  Tensor operator op(double, const Tensor &);
#define __WARPLINT_TENSOR_OPERATORS(X) X(+) X(-) X(*) X(/) X(%) X(&) X(|) X(==) X(!=) X(<) X(<=) X(>) X(>=)
__WARPLINT_TENSOR_OPERATORS(__WARPLINT_TENSOR_OPERATOR)

Device device_of(const Tensor &);
TensorOptions dtype(ScalarType), device(Device);
Tensor empty(IntArrayRef, __WARPLINT_ANY), zeros(IntArrayRef, __WARPLINT_ANY), ones(IntArrayRef, __WARPLINT_ANY),
    full(IntArrayRef, __WARPLINT_ANY), rand(IntArrayRef, __WARPLINT_ANY), randn(IntArrayRef, __WARPLINT_ANY);
Tensor empty_like(const Tensor &, __WARPLINT_ANY), zeros_like(const Tensor &, __WARPLINT_ANY),
    ones_like(const Tensor &, __WARPLINT_ANY), full_like(const Tensor &, __WARPLINT_ANY);
Tensor arange(__WARPLINT_ANY), from_blob(__WARPLINT_ANY), cat(TensorList, int64_t = 0), stack(TensorList, int64_t = 0);
Tensor max(const Tensor &), min(const Tensor &);
std::tuple<Tensor, Tensor> sort(const Tensor &, __WARPLINT_ANY);
} // namespace at

namespace pybind11 {
struct buffer_info {
  void *ptr;
  long size, ndim;
  std::vector<long> shape, strides;
};
template <typename T, int = 0> struct array_t {
  array_t(c10::__Any = {}, c10::__Any = {});
  const T *data() const;
  T *mutable_data();
  long size() const, ndim() const, shape(long) const;
  buffer_info request(bool = false) const;
};
} // namespace pybind11

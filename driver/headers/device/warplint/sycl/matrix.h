// `joint_matrix`, in terms of the fragments that the model knows.
namespace __warplint {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
template <typename Use, int m, int n, int k, typename T, typename Layout> struct fragment {
  int registers;
};
template <typename Fragment, typename T> void load_matrix_sync(Fragment &, const T *, unsigned pitch, int isByColumns);
template <typename Fragment, typename T> void store_matrix_sync(T *, const Fragment &, unsigned pitch, int isByColumns);
template <typename D, typename A, typename B, typename C> void mma_sync(D &, const A &, const B &, const C &);
} // namespace __warplint

namespace sycl::ext::oneapi::experimental::matrix {

enum class use { a, b, accumulator };
enum class layout { row_major, col_major, ext_intel_packed, dynamic };
namespace precision {
struct tf32;
}

/// One matrix has two of the product's three sizes. A load or a store does not depend on the third.
template <typename Group, typename T, use Use, size_t Rows, size_t Columns, layout Layout = layout::dynamic>
struct joint_matrix {
  __gpu::fragment<std::conditional_t<Use == use::a, __gpu::matrix_a,
                                     std::conditional_t<Use == use::b, __gpu::matrix_b, __gpu::accumulator>>,
                  Use == use::b ? 16 : Rows, Use == use::a ? 16 : Columns,
                  Use == use::a   ? Columns
                  : Use == use::b ? Rows
                                  : 16,
                  T, __gpu::row_major>
      __fragment;
  static constexpr layout __layout = Layout;
};

template <typename Matrix, typename T> void joint_matrix_fill(sub_group, Matrix &, const T &);
template <typename Matrix, typename Body> void joint_matrix_apply(sub_group, Matrix &, Body);
template <typename Matrix, typename Pointer>
void joint_matrix_load(sub_group, Matrix &to, Pointer from, size_t pitch, layout order = Matrix::__layout) {
  __gpu::load_matrix_sync(to.__fragment, from.get(), pitch, order == layout::col_major);
}
template <typename Matrix, typename Pointer>
void joint_matrix_store(sub_group, const Matrix &from, Pointer to, size_t pitch, layout order = Matrix::__layout) {
  __gpu::store_matrix_sync(to.get(), from.__fragment, pitch, order == layout::col_major);
}
template <typename D, typename T, typename U, size_t M, size_t N, size_t K, layout OfA, layout OfB, typename C>
void joint_matrix_mad(sub_group, D &d, const joint_matrix<sub_group, T, use::a, M, K, OfA> &,
                      const joint_matrix<sub_group, U, use::b, K, N, OfB> &b, const C &c) {
  __gpu::fragment<__gpu::matrix_a, M, N, K, T, __gpu::row_major> a;
  __gpu::mma_sync(d.__fragment, a, b.__fragment, c.__fragment);
}

} // namespace sycl::ext::oneapi::experimental::matrix

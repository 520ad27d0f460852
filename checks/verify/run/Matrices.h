// Matrix products: WMMA's, and cuBLAS's.
//
// A fragment's layout is the GPU's secret. Here element `e` of the matrix, counted along its rows, is in slot `e / 32`
// of lane `e % 32`.
#pragma once

#include "checks/verify/run/Library.h"

namespace warplint::verify {

/// Takes the fragment, the pointer, the stride, whether memory is by columns, the rows, the columns, the slots and the
/// type.
Value moveFragment(const LibraryCall &call, bool stores);
/// Each lane waits with a mask, the fragments d, a, b and c, the sizes m, n and k, and the fragments' types.
void multiplyFragments(Machine &machine, llvm::MutableArrayRef<Thread> lanes);

/// With no type, the call gives one for each matrix.
Value gemm(const LibraryCall &call, std::optional<Scalar> type);
Value gemv(const LibraryCall &call, Scalar type);

} // namespace warplint::verify

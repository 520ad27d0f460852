// Reads the matrix products of cuBLAS, cuBLASLt, hipBLAS and rocBLAS from host code. warplint's declarations of the
// last two have cuBLAS's names for the parameters, and its numbers for the enumerations.
#pragma once

#include "checks/measure/LibraryTime.h"
#include "checks/target/GemmRules.h"
#include "checks/tensor/LibraryCalls.h"

namespace warplint {

/// The values of cuBLAS's and the runtime's enumerations.
namespace cublas {
enum DataType : uint8_t { F32 = 0, F64 = 1, F16 = 2, I8 = 3, I32 = 10, BF16 = 14, E4M3 = 28, E5M2 = 29 };
enum ComputeType : uint8_t {
  Plain16F = 64,
  Pedantic16F = 65,
  Plain32F = 68,
  Pedantic32F = 69,
  Plain64F = 70,
  Plain32I = 72,
  Fast16F = 74,
  FastTf32 = 77
};
enum MathMode : uint8_t { DefaultMath, TensorOpMath, PedanticMath, Tf32Math, EmulatedMath };
} // namespace cublas

/// One call, on one way to it.
struct Gemm {
  enum Part : uint8_t {
    OpA,
    OpB,
    M,
    N,
    K,
    A,
    Lda,
    B,
    Ldb,
    C,
    Ldc,
    InputType,
    OutputType,
    ComputeType,
    StrideA,
    StrideB,
    StrideC,
    Batches,
    Algorithm,
    PartCount
  };

  const clang::CallExpr *call;
  std::array<HostNumber, PartCount> parts;
  /// Unset where the handle's mode is not known. Where nothing in this unit sets it, another file still may.
  std::optional<cublas::MathMode> math;
  bool mayBeSetElsewhere = false;
  bool isLt = false;

  std::optional<int64_t> constant(Part part) const { return parts[part].constant; }
  int64_t bytesOf(Part type) const;
  /// What the matrix units would multiply; unset where the type is not known.
  std::optional<MatrixType> inputType() const;
  bool isPedantic() const;
  /// Whether its algorithm lets FP32 inputs be multiplied as FP16, which has no effect from `sm_80` on.
  bool asksForTensorOps(const Target &target) const;
  /// Whether the inputs are FP32, and nothing allows a lower precision.
  bool isPlainFp32() const;
  /// A small or thin product is bound by its launch or by memory, whichever kernel runs it.
  bool isSmall() const;
  LibraryProduct product() const;
  /// For `describeCall`.
  std::map<std::string, int64_t> numbers() const;
};

std::vector<Gemm> readGemms(const HostView &view);

} // namespace warplint

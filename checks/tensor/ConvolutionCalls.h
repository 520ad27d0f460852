// Reads cuDNN's convolutions from host code.
#pragma once

#include "checks/measure/LibraryTime.h"
#include "checks/tensor/LibraryCalls.h"

namespace warplint {

/// The values of cuDNN's enumerations.
namespace cudnn {
enum DataType : uint8_t { Float = 0, Half = 2, BFloat = 9 };
enum Format : uint8_t { Nchw, Nhwc };
enum MathType : uint8_t { DefaultMath, TensorOpMath, ConvertingMath, FmaMath };
} // namespace cudnn

struct Convolution {
  const clang::CallExpr *call;
  /// Of the filter.
  HostNumber type, format, outputs, inputs, height, width;
  /// Of the input: batch, channels, height and width; empty if it is not known.
  std::vector<HostNumber> image;
  std::optional<int64_t> math;
  bool mayBeSetElsewhere = false;

  bool isHalf() const { return type.constant == cudnn::Half || type.constant == cudnn::BFloat; }
  /// Whether its math type keeps it off the tensor cores, as far as that is known.
  bool isOnLanes(const Target &target) const;
  LibraryProduct product() const;
  /// For `describeCall`.
  std::map<std::string, int64_t> numbers() const;
};

std::vector<Convolution> readConvolutions(const HostView &view);

} // namespace warplint

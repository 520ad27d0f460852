// Which matrix products cuBLAS runs at full speed. Measured on an H100 at about 4096 cubed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint {

enum class GemmInput : uint8_t { Half, Tf32, Int8, Fp8 };

struct GemmLayout {
  /// A size, a leading dimension or an address that should be a multiple of 16 bytes.
  struct Quantity {
    enum class Role : uint8_t { InputExtent, InputStorage, OutputExtent, OutputStorage };

    std::string name;
    Role role;
    /// The largest power of two, in bytes, that it may be a multiple of.
    int64_t alignment;
  };

  GemmInput input;
  /// Unset where an operation is not known.
  std::optional<bool> isTN;
  std::vector<Quantity> quantities;
  /// Whether 8-bit inputs must be in the TN form.
  bool needsTN = true;
};

struct GemmPenalty {
  /// Unset where cuBLAS refuses the call.
  std::optional<double> slowdown;
  /// Indices into `quantities`. Empty where the transposes are at fault.
  std::vector<size_t> culprits;
};

constexpr int64_t kGemmAlignment = 16;

std::optional<GemmPenalty> penaltyOf(const GemmLayout &layout);

} // namespace warplint

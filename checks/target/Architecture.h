// The name that a compiler gives a GPU, and the target that stands for it in the model.
#pragma once

#include "checks/target/Target.h"

#include <string>
#include <vector>

namespace warplint {

struct Architecture {
  /// Accepts `sm_90`, `sm_90a`, `compute_90`, `gfx90a` and `gfx90a:xnack-`, for any GPU that nvcc or Clang knows.
  static llvm::Expected<Architecture> parse(llvm::StringRef text);
  /// The same for what a build names, which is not refused: the nearest target stands in for any unknown one.
  static Architecture nearest(llvm::StringRef text);

  /// Whether the figures are another GPU's.
  bool hasStandIn() const { return !llvm::StringRef(name).starts_with(target->name); }
  /// The target, with what the name's suffix unlocks.
  Target withVariant() const;
  /// What nvcc defines for it, as flags.
  std::vector<std::string> cudaMacros() const;
  bool operator==(const Architecture &) const = default;

  /// `sm_90a` or `gfx90a`.
  std::string name;
  const Target *target;
  /// Compute capability times ten, as CUDA source is told it.
  unsigned capability;
};

} // namespace warplint

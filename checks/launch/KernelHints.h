#pragma once

#include "checks/finding/Finding.h"

#include <map>

namespace warplint {

/// What validation is to put in a buffer.
struct BufferHint {
  std::optional<int64_t> elements;
  /// `random`, `zeros`, `sequence`, `offsets` or `links`; empty to go by how the kernel uses it.
  std::string contents;
  /// The bound on random or sequential values; the mean step of offsets.
  std::optional<int64_t> range;
};

/// Integers in constant memory, by their variable's qualified name and their offset in it.
using Uploads = std::map<std::string, std::map<int64_t, int64_t>>;

/// What the user says about a kernel's launch. It overrides the source.
struct KernelHints {
  std::optional<Dim3> block, grid;
  std::optional<int64_t> sharedBytes;
  std::map<std::string, double> arguments;
  std::map<std::string, BufferHint> buffers;
  /// These are from the host's code.
  Uploads uploads;
};

/// Each with a glob over kernels' names.
using HintRules = std::vector<std::pair<std::string, KernelHints>>;

/// Whether the glob, which must be valid, matches one of the names.
bool matchesAny(llvm::StringRef glob, llvm::ArrayRef<std::string> names);
/// All rules whose glob matches one of the kernel's names; later ones win.
KernelHints hintsFor(llvm::ArrayRef<std::string> names, const HintRules &rules);

} // namespace warplint

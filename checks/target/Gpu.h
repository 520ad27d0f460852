// One device: its size, its vendor's peaks, and what `warplint calibrate` measured of it.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <string>

namespace warplint {

struct Gpu {
  /// What the user may give `--gpu` in place of a file: the name in small letters, with no spaces.
  std::string key() const;
  /// Whether the model would take the one for the other, measurements aside.
  bool isLike(const Gpu &other) const;

  std::string name, arch;
  unsigned processors = 0;
  double megahertz = 0, gigabytesPerSecond = 0;
  /// The last level of cache.
  double cacheMiB = 0;
  /// Dense FP16 on the matrix units; 0 to go by the architecture.
  double matrixTeraflops = 0;
  /// The clock that the vendor guarantees, and at which Nsight Compute runs kernels; 0 where the real one is known.
  double baseMegahertz = 0;
  /// By the names that `calibrate/Calibrate.cu` prints.
  std::map<std::string, double> measured;
};

llvm::ArrayRef<Gpu> knownGpus();
/// Null if none has the key. Case, spaces and the vendor's prefixes do not matter.
const Gpu *gpuNamed(llvm::StringRef name);
/// The known GPU of the same size, where there is one that was measured.
Gpu completed(const Gpu &gpu);

llvm::json::Value toJSON(const Gpu &gpu);
bool fromJSON(const llvm::json::Value &json, Gpu &gpu, llvm::json::Path path);

} // namespace warplint

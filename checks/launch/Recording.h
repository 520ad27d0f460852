// A launch file: the launches of a real run, one JSON object a line.
#pragma once

#include "checks/launch/Launch.h"

namespace warplint {

struct RecordedLaunch {
  /// Unset where the entry gives neither the device's sizes nor a name that is known.
  std::optional<Gpu> describeGpu() const;

  /// Mangled.
  std::string kernel;
  Dim3 grid{}, block{};
  int64_t shared = 0;
  /// Each argument's bytes.
  std::vector<std::string> parameters;
  Tally tally;
  /// The manifest of its memory, as a path from the launch file's folder; or why it has none although one was wanted.
  std::string capture, captureProblem;
  /// Where the launch gives the size of its clusters.
  std::optional<Dim3> cluster;
  /// The device's name, and its architecture; empty if the entry does not say.
  std::string gpu, arch;
  /// Its sizes, with 0 for each that the entry does not give.
  int64_t processors = 0, megahertz = 0, gigabytesPerSecond = 0, cacheKiB = 0;
  /// What the model saw on the launch's own data.
  std::optional<DataCounts> counts;
  /// Its capture's regions, where they are at hand. Not in the file.
  std::vector<CapturedRegion> memory;
  /// The hashes of the kernel's text and of its launches' when it was recorded; likewise.
  std::string kernelHash;
  std::vector<std::string> launchHashes;
  unsigned line = 0;
};

struct Recording {
  static constexpr size_t kMostBytes = 64 << 20;

  /// A line that cannot be read costs only itself. `file` names the places of `problems`.
  static Recording parse(llvm::StringRef text, const std::string &file);

  std::vector<RecordedLaunch> launches;
  std::vector<Remark> problems;
};

/// On one line, with its version.
std::string toLine(const RecordedLaunch &launch);

} // namespace warplint

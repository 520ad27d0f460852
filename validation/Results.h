// `results.json`, as the runner writes it.
#pragma once

#include <llvm/Support/JSON.h>

#include <map>

namespace warplint {

/// What ptxas said of a kernel.
struct Resources {
  int64_t stack = 0, registers = 0;
};

/// A case, or the user's program. What does not apply is empty.
struct Measured {
  std::string failure;
  /// The status with which a library refused the original.
  std::string refusal;
  /// What compute-sanitizer said, where it is the judge.
  std::string sanitizer;
  /// In microseconds.
  std::vector<double> original, twin, control;
  /// `same`, `different`, or `unstable` where the original does not repeat its own; `printed` where printing takes its
  /// time.
  std::string outputs;
  std::optional<Resources> originalResources, twinResources;
  /// Pages of the profiler's CSV.
  std::string lines, kernels, launches;
  double microseconds = 0;
};

struct Results {
  std::string bundle, gpu, compiler, profilerObstacle;
  /// By the index of the finding.
  std::map<std::string, Measured> cases;
  std::optional<Measured> program;
};

bool fromJSON(const llvm::json::Value &json, Resources &resources, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Measured &measured, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Results &results, llvm::json::Path path);

/// Whether the object's `version` is one that this release reads; reports it if not.
bool hasKnownVersion(llvm::json::ObjectMapper &fields, llvm::json::Path path);

} // namespace warplint

// `.warplint.yaml`.
#pragma once

#include "checks/core/Thresholds.h"
#include "checks/launch/KernelHints.h"
#include "checks/target/Architecture.h"
#include "driver/project/PathPatterns.h"
#include "driver/project/Settings.h"

namespace warplint {

struct Config {
  static constexpr llvm::StringLiteral kFileName = ".warplint.yaml";

  /// `path` names the file in errors, and its folder is where relative paths start.
  static llvm::Expected<Config> parse(const std::string &text, llvm::StringRef path);
  /// An empty path gives the defaults.
  static llvm::Expected<Config> load(llvm::StringRef path);
  /// The config file that governs `file`; empty if there is none.
  static std::string locate(llvm::StringRef file);

  std::string directory;
  CheckSelection checks;
  std::map<CheckId, Severity> severities;
  Thresholds thresholds;
  std::optional<Architecture> target;
  std::optional<Gpu> gpu;
  PathPatterns excluded;
  std::vector<std::string> flags;
  /// The launch file's path, or empty.
  std::string launches;
  HintRules kernels;
};

} // namespace warplint

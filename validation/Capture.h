// A capture: the memory that a recorded launch ran on, as a manifest with a file for each region beside it.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace warplint {

struct Capture {
  /// Fails unless the manifest is of a known version, and each file is there in full.
  static llvm::Expected<Capture> read(llvm::StringRef manifest);

  /// For the runner: `memory ADDRESS BYTES FILE [SYMBOL]`, on a line for each region.
  std::string lines;
  std::vector<std::string> files;
  /// For each file: its address, and its symbol if it is a variable's.
  std::vector<std::pair<int64_t, std::string>> places;
};

} // namespace warplint

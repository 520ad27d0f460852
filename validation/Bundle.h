// The folder that is carried to a GPU host: sources, twins, set-ups and the runner.
#pragma once

#include "checks/finding/Finding.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>

namespace warplint {

struct Bundle {
  /// By path within the bundle. A path that ends in `/` is a folder.
  std::map<std::string, std::string> files;
  /// The hash of each source that was copied in, by its path outside.
  std::map<std::string, std::string> sources;
  /// The files of the captures, which are too large to hold here.
  std::set<std::string> captured;
  size_t cases = 0;
};

/// A finding whose case cannot be made gets an obstacle. The case's number is the finding's index.
Bundle planBundle(llvm::MutableArrayRef<Finding> findings);

std::string hashOf(llvm::StringRef text);
/// Empty if the file cannot be read.
std::string hashOfFile(llvm::StringRef path);

} // namespace warplint

// What one pass over a repository's sources shows: who includes, defines and launches what.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace warplint {

struct SourceIndex {
  /// Refers to `files`, which must outlive it.
  explicit SourceIndex(llvm::ArrayRef<std::string> files);

  struct Include {
    llvm::StringRef includer;
    /// As it is written.
    std::string name;
  };
  /// By the last part of the name. Few are ever asked for, so none is resolved here.
  llvm::StringMap<std::vector<Include>> includes;
  /// The files that define a kernel, by its name.
  llvm::StringMap<std::vector<std::string>> definers;
  /// The text of each source that launches anything.
  llvm::StringMap<std::string> launching;
};

} // namespace warplint

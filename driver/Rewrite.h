// `--fix` and `--diff`.
#pragma once

#include "checks/finding/Finding.h"

#include <llvm/Support/raw_ostream.h>

#include <set>

namespace warplint {

/// The fixes that can be applied together, the most costly finding's first.
struct Rewrite {
  Rewrite(llvm::ArrayRef<Finding> findings, bool allowsUnsafe, bool sparesReadOnly = false);

  /// Each file keeps its links, its owner and its mode. Changes none if one has changed since it was analysed.
  llvm::Error apply() const;
  /// As a unified diff, which `git apply` reads.
  llvm::Error print(llvm::raw_ostream &out) const;

  std::vector<Edit> edits;
  /// The fingerprints of the findings that the edits cure.
  std::set<std::string> cured;
  size_t unsafeLeft = 0;
  std::set<std::string> readOnly;
};

} // namespace warplint

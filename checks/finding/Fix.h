// Changes to source text.
#pragma once

#include "checks/finding/Place.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace warplint {

struct Edit {
  /// `place.endColumn` is on `endLine`.
  Place place;
  unsigned endLine = 0;
  /// In bytes from the start of the file as it is stored.
  unsigned offset = 0;
  std::string original, replacement;

  auto operator<=>(const Edit &) const = default;
};

struct Fix {
  std::string description;
  /// Whether it keeps the results, and suits every launch.
  bool isSafe = false;
  std::vector<Edit> edits;
  /// Those that run the edited text. Two fixes that share one have not been tried together.
  std::vector<std::string> kernels;
  /// The functions that it adds for any kernel to use. Two fixes must not each add one in a place of their own.
  std::vector<std::string> helpers;

  bool operator==(const Fix &) const = default;
};

/// Applies the edits that are for `file`; those at one offset go in the order given. Fails if they overlap, or if the
/// text is not what they were made for.
llvm::Expected<std::string> applyEdits(llvm::StringRef file, llvm::StringRef text, llvm::ArrayRef<Edit> edits);

/// One edit that does what all of these do. They are for the file that holds `text`, and there is at least one.
llvm::Expected<Edit> joinEdits(llvm::StringRef text, llvm::ArrayRef<Edit> edits);

} // namespace warplint

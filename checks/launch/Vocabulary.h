// A programming model's words for the parts of a GPU, from which the checks make their messages.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace warplint {

/// The defaults are CUDA's.
struct Vocabulary {
  /// Fills in a pattern that names the members, as in "each $thread of a $block". A plural adds its `s` behind the
  /// name.
  std::string fill(llvm::StringRef pattern) const;

  llvm::StringRef thread = "thread", block = "block", warp = "warp", grid = "grid";
  llvm::StringRef shared = "shared memory", tile = "shared tile", matrix = "WMMA", unaliased = "`__restrict__`";
};

} // namespace warplint

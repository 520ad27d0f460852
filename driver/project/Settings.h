// Values that the command line and the config file spell alike.
#pragma once

#include "checks/finding/Finding.h"
#include "checks/finding/Names.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <set>

namespace warplint {

/// "unknown WHAT 'word'", with the nearest of `known` if one is near, else with them all.
llvm::Error unknownName(llvm::StringRef what, llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> known);

/// `256`, `16x16` or `8x8x4`.
llvm::Expected<Dim3> parseBlock(llvm::StringRef text);
llvm::Expected<Dim3> parseGrid(llvm::StringRef text);

/// A known GPU's name, or the path of a description from `directory`.
llvm::Expected<Gpu> loadGpu(llvm::StringRef name, llvm::StringRef directory);

struct CheckSelection {
  /// Starts with every check on.
  CheckSelection();

  /// Takes names and globs, each of which may start with `-`. A list that starts with a plain name starts from
  /// nothing. `all` is every check, with notes shown.
  llvm::Error apply(llvm::ArrayRef<std::string> entries);

  std::set<CheckId> enabled;
  bool showsNotes = false;
};

} // namespace warplint

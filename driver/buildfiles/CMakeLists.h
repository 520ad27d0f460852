// Reads the plain definitions and include paths of CMake's lists, and runs nothing.
//
// An `if` whose test needs more than the lists' own variables is left out with all its arms, save that CUDA is taken to
// have been found.
#pragma once

#include "driver/buildfiles/Words.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace warplint {

struct CMakeFlags {
  /// Paths are absolute.
  Words words;
  /// Whether a target lists the source by its name.
  bool isListed = false;
};

/// `lists` runs from the project's top folder down to the source's.
CMakeFlags flagsInCMakeLists(llvm::ArrayRef<std::string> lists, llvm::StringRef source);

} // namespace warplint

// Reads the plain definitions and include paths of CMake's lists, and runs nothing.
//
// An `if` whose test needs more than the lists' own variables is left out with all its arms, save that CUDA is taken to
// have been found.
#pragma once

#include "driver/buildfiles/Words.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace warplint {

/// `lists` runs from the project's top folder down to the source's. Paths in the result are absolute.
Words flagsInCMakeLists(llvm::ArrayRef<std::string> lists, llvm::StringRef source);

} // namespace warplint

// CUDA source in the string literals of a Python file, which is lexed and never run.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace warplint {

/// The text with all but its CUDA blanked, so that every byte keeps its place.
std::string cudaInPython(llvm::StringRef text);
/// What the strings are compiled with: PyTorch's header for `load_inline`, and a macro for each placeholder that a
/// constant of the module fills.
std::vector<std::string> flagsOfPython(llvm::StringRef saved);

} // namespace warplint

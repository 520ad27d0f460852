// CUDA in the strings of a Python file, as `load_inline`, CuPy and PyCUDA take it.
#pragma once

#include "checks/finding/Finding.h"

namespace warplint {

struct PythonLiteral {
  llvm::StringRef prefix, contents;
  /// The code between the literal before it and its prefix.
  llvm::StringRef lead;
  /// Whether it stands in brackets, where it is always a value.
  bool isBracketed;
};

std::vector<PythonLiteral> literalsOf(llvm::StringRef text);

/// The file with all but its CUDA strings blanked, so that every offset stays as it is. A placeholder such as `{N}`
/// becomes the name `N`.
std::string cudaInPython(llvm::StringRef text);

/// What those strings are compiled with: their placeholders' values, and the headers that `load_inline` adds.
std::vector<std::string> flagsOfPython(llvm::StringRef text);

/// The strings with kernels that `cudaInPython` leaves out, since it cannot give their value.
std::vector<Remark> unreadStringsOf(const std::string &path, llvm::StringRef text);

/// With its comments and docstrings blanked.
std::string withoutDocumentation(llvm::StringRef text);

} // namespace warplint

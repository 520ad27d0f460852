// What Clang is given in place of a file that it could not read as it stands.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warplint {

/// The CUDA in a Python file, and `<<<` for the `<< <` that nvcc accepts. It has the same length; unset if nothing
/// changes.
std::optional<std::string> respell(llvm::StringRef path, llvm::StringRef text);

} // namespace warplint

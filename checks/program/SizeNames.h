// What the name of a size says of it, where nothing else does.
//
// The length of a row counts as large. A count of coordinates, a step or a window does not.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warplint {

/// Unset unless the name is that of a small number. `neighbours` are the names of all the kernel's arguments, which
/// tell a pooling's `stride` from a row's.
std::optional<int64_t> usualValueOf(llvm::StringRef name, llvm::ArrayRef<std::string> neighbours);

} // namespace warplint

// The libraries whose host functions no analysis reads.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint {

inline bool isHostLibrary(llvm::StringRef outermostNamespace) {
  return llvm::is_contained({"std", "__gnu_cxx", "at", "c10", "torch", "pybind11"}, outermostNamespace);
}

} // namespace warplint

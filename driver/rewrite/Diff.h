#pragma once

#include <llvm/Support/raw_ostream.h>

namespace warplint {

/// As a unified diff, which `git apply` reads.
void writeDiff(llvm::StringRef file, llvm::StringRef before, llvm::StringRef after, llvm::raw_ostream &out);

} // namespace warplint

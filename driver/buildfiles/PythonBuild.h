// Reads how a Python script builds an extension, with `CUDAExtension` or `cpp_extension.load`, and runs nothing.
//
// It follows strings, numbers, lists and paths through assignments up to the call. A block that does not hold the call
// is left out, unless its test only asks for CUDA.
#pragma once

#include "driver/buildfiles/Words.h"

#include <llvm/ADT/StringRef.h>

namespace warplint {

struct Extension {
  /// As the script gives them; a list that it computes is one open word.
  Words sources;
  Words flags;
};

std::vector<Extension> extensionsIn(llvm::StringRef script, llvm::StringRef text);

} // namespace warplint

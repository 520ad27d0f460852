// Keeps from the parser the declarations of system headers that no code can come to depend on, which are most of them.
//
// All directives are still carried out. Code that has none of the names in `unused` means the same with the rest.
#pragma once

#include "driver/prune/Transcript.h"

#include <clang/Frontend/CompilerInstance.h>

namespace warplint {

struct Pruning {
  /// The names in code that will use the headers, beyond what this parse reads.
  llvm::StringSet<> wanted;
  /// Asked once all the text is preprocessed. If it says no, nothing is parsed.
  std::function<bool(const Transcript &)> goesOn = [](const Transcript &) { return true; };
  /// Set by the parse: the names that would have brought in more, each followed by a space.
  std::string unused;

  /// Call it before the parse starts.
  void watch(clang::CompilerInstance &compiler);
};

} // namespace warplint

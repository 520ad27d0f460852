// Keeps from the parser the declarations of system headers that no code can come to depend on, which are most of them.
//
// All directives are still carried out. Code that has none of the names in `unused` means the same with the rest.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {

struct Pruning {
  /// The names in the code that will use the headers.
  llvm::StringSet<> wanted;
  /// Set by the parse: the names that would have brought in more, each followed by a space.
  std::string unused;

  /// Call it before the parse starts.
  void watch(clang::CompilerInstance &compiler);
};

} // namespace warplint

// The `#include` lines that a parse of a file starts with.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace warplint {

/// Less text than this is parsed in about the time that it takes to load.
constexpr size_t kLeastPrecompiledBytes = 32 << 10;

struct LeadingIncludes {
  /// Those at the start of the file itself.
  static LeadingIncludes ownOf(llvm::StringRef file, llvm::StringRef text);
  /// The large header that the file comes to ahead of any code, perhaps by way of small ones. Many files of a project
  /// have the same. `lines` is empty if there is none.
  static LeadingIncludes sharedOf(llvm::StringRef file, llvm::vfs::FileSystem &disk);

  std::string lines;
  /// Where their headers are looked for first.
  std::string folder;
  /// Where the file goes on behind them. It is 0 if they stay in place, and the header's guard skips them.
  size_t end = 0;
  /// The file and the small headers that lead to a shared one, which must include none of them.
  std::vector<std::string> way;
};

} // namespace warplint

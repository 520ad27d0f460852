// Tells the headers of the system, the toolkit and the known libraries from all others.
//
// These need nothing that their includer declares, so they may be read earlier or later than they are included. Any
// other header may, even where `-isystem` leads to it.
#pragma once

#include "driver/job/Job.h"

#include <clang/Lex/Preprocessor.h>

namespace warplint {

class LibraryHeaders {
public:
  explicit LibraryHeaders(const Job &job);

  bool holds(clang::FileEntryRef file, clang::SrcMgr::CharacteristicKind kind) const;

  /// Call it each time that the lexer enters or leaves a file.
  void follow(const clang::SourceManager &sources, clang::FileID file, clang::PPCallbacks::LexedFileChangeReason reason,
              clang::SrcMgr::CharacteristicKind kind);
  /// Whether the lexer is in such a header, or in a file that one includes.
  bool isInside() const { return depth > 0; }

private:
  std::vector<std::string> otherFolders;
  unsigned depth = 0;
};

} // namespace warplint

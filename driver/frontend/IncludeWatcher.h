// Notes which of the user's text a parse read, and looks in the repository for the headers that no flag leads to.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "driver/frontend/LibraryHeaders.h"

#include <clang/Lex/Preprocessor.h>

namespace warplint {

class IncludeWatcher : public clang::PPCallbacks {
public:
  IncludeWatcher(clang::Preprocessor &preprocessor, const Job &job)
      : preprocessor(preprocessor), job(job), libraries(job) {}

  bool FileNotFound(llvm::StringRef) override { return true; }
  void InclusionDirective(clang::SourceLocation here, const clang::Token &, llvm::StringRef name, bool,
                          clang::CharSourceRange spelling, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override;
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        clang::FileID, clang::SourceLocation) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) override;

  /// The size of the files that are no library's, but for the main one.
  size_t headerBytes = 0;
  std::vector<MissingHeader> missing;
  std::vector<std::string> foundFolders;
  std::vector<clang::SourceRange> disabled;
  std::vector<clang::FileID> userFiles;
  std::vector<Lookup> lookups;

private:
  clang::Preprocessor &preprocessor;
  const Job &job;
  LibraryHeaders libraries;
  std::optional<Repository> repository;
};

} // namespace warplint

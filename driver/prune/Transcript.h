// The tokens that a preprocessor has given, and which of them are system headers'.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {

class Transcript : public clang::PPCallbacks {
public:
  /// The tokens of a system header that no other includes, with all that it includes.
  struct Stretch {
    clang::FileEntryRef header;
    unsigned begin = 0, end = 0;
  };

  /// It takes the preprocessor's one token watcher.
  explicit Transcript(clang::Preprocessor &preprocessor);

  /// The names that the tokens spell.
  llvm::StringSet<> names() const { return namesOutside({}); }
  /// Without those of the prelude and of these system headers.
  llvm::StringSet<> namesBesides(llvm::ArrayRef<clang::FileEntryRef> headers) const;

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        clang::FileID previous, clang::SourceLocation) override;

  std::vector<clang::Token> tokens;
  std::vector<Stretch> stretches;

private:
  llvm::StringSet<> namesOutside(llvm::ArrayRef<Stretch> skipped) const;

  clang::Preprocessor &preprocessor;
  clang::FileID outermost;
};

} // namespace warplint

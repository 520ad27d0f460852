// The names that a unit's tokens spell.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {

class Mentions : public clang::PPCallbacks {
public:
  explicit Mentions(clang::Preprocessor &preprocessor);

  llvm::StringSet<> all() const;
  /// Without those of the prelude and of these system headers, with all that they include.
  llvm::StringSet<> outside(llvm::ArrayRef<clang::FileEntryRef> headers) const;

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        clang::FileID previous, clang::SourceLocation) override;

private:
  struct Stretch {
    /// The outermost system header, or none.
    clang::OptionalFileEntryRef header;
    std::vector<const clang::IdentifierInfo *> names;
  };

  llvm::StringSet<> namesIf(llvm::function_ref<bool(const Stretch &)> counts) const;

  const clang::SourceManager &sources;
  std::vector<Stretch> stretches{1};
  clang::FileID outermost;
};

} // namespace warplint

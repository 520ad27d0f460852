// Finds the `#include` lines of libraries that can be moved ahead of all the user's text.
//
// A library's header may go first unless something of the user's bears on it. That is so from the point where
//  - it uses or changes a macro that the user defined, as with `#define NDEBUG` before `<cassert>`;
//  - it defines a macro that the user has tested; or
//  - code follows a header that was not found, since that code may compile only with the library ahead of it.
// No header is moved from such a point on. So which ones are follows from the user's directives alone, and those are
// the plan's signature: any file with the same signature can use the same plan.
#pragma once

#include "driver/frontend/IncludeWatcher.h"
#include "driver/frontend/LibraryHeaders.h"

namespace warplint {

struct PreamblePlan {
  /// The user's directives up to the last library header.
  std::string signature;
  /// The lines that go first.
  std::string includes;
};

class IncludeOrder : public clang::PPCallbacks {
public:
  IncludeOrder(clang::Preprocessor &preprocessor, const Job &job, const IncludeWatcher &watcher,
               const ParseErrors &errors)
      : preprocessor(preprocessor), watcher(watcher), errors(errors), libraries(job) {}

  /// Only where no preamble hid the libraries' own directives.
  PreamblePlan plan() const;
  llvm::StringRef signature() const { return llvm::StringRef(directives).take_front(signatureLength); }
  /// Whether the directives so far leave it open that the signature is the plan's.
  bool mayFollow(const PreamblePlan &plan) const;
  /// Whether code ahead of some library's header had an error, which that header's names may have caused.
  bool hasEarlyError() const { return isErrorAhead; }

  /// All of the user's directives.
  const std::string &seen() const { return directives; }
  /// Goes on from what was seen of the text that is precompiled.
  void resume(const std::string &seen, size_t length) {
    std::tie(directives, signatureLength) = std::tie(seen, length);
  }

  void InclusionDirective(clang::SourceLocation here, const clang::Token &, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind kind) override;
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        clang::FileID, clang::SourceLocation) override;
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override { note(name, Change); }
  void MacroUndefined(const clang::Token &name, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override {
    note(name, Change);
  }
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    note(name, Expansion);
  }
  void Defined(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange) override {
    note(name, Test);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &name, const clang::MacroDefinition &) override {
    note(name, Test);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &name, const clang::MacroDefinition &) override {
    note(name, Test);
  }

private:
  enum Use : uint8_t { Change, Test, Expansion };
  struct Header {
    std::string name;
    clang::FileEntryRef file;
  };

  void note(const clang::Token &name, Use use);
  void noteCode();
  bool lacksHeader() const;

  clang::Preprocessor &preprocessor;
  const IncludeWatcher &watcher;
  const ParseErrors &errors;
  LibraryHeaders libraries;
  std::vector<Header> movable;
  /// The one that a directive has just named. The lexer enters it only if it has not been read before.
  std::optional<Header> named;
  llvm::DenseSet<const clang::IdentifierInfo *> changed, tested;
  std::string directives;
  size_t signatureLength = 0;
  unsigned tokensSeen = 0;
  bool hasStopped = false, isErrorAhead = false;
};

} // namespace warplint

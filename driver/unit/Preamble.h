// Precompiles the system headers that a file includes, which are most of its parse. Files and runs share the result.
//
// System headers are moved ahead of the user's only as far as no macro passes
// between the two, so a parse gives the same with a preamble as without.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/cache/Store.h"
#include "driver/unit/Job.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {

/// Watches the directives of a unit.
class IncludeOrder : public clang::PPCallbacks {
public:
  explicit IncludeOrder(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  /// The `#include` lines that can go first. Exact only where no preamble hid the headers' own directives.
  std::string movable() const;
  std::vector<clang::FileEntryRef> movableFiles() const;
  /// The user's directives up to the last system header. While it stays the same, so does `movable`.
  std::string signature() const { return directives.substr(0, signatureLength); }

  /// Goes on from what was seen of the text that is precompiled.
  void resume(const std::string &seen, size_t length) {
    std::tie(directives, signatureLength) = std::tie(seen, length);
  }
  /// All of the user's directives.
  const std::string &seen() const { return directives; }

  void InclusionDirective(clang::SourceLocation here, const clang::Token &, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind kind) override;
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

  void note(const clang::Token &name, Use use);

  auto guardedHeaders() const;

  clang::Preprocessor &preprocessor;
  std::vector<std::pair<std::string, clang::FileEntryRef>> headers;
  llvm::DenseSet<const clang::IdentifierInfo *> changed, tested;
  std::string directives;
  size_t signatureLength = 0;
  bool isEntangled = false;
};

/// Which preamble suits a file, and for as long as which of its directives stay the same.
struct Plan {
  std::string signature, includes;

  // These are not stored.
  /// Those that are spelled outside the preamble.
  std::optional<llvm::StringSet<>> names;
  /// The size of the user's headers, and of the whole unit.
  size_t headerBytes = 0, tokens = 0;
};

struct Preamble {
  /// Where Clang finds the source and its precompiled form, both in memory.
  static constexpr llvm::StringLiteral kSource = "/warplint/preamble.cu", kCompiled = "/warplint/preamble.pch";

  /// Loads it from the cache, or builds and stores it. Unset where Clang gives up on the headers.
  ///
  /// The first to be built is pruned to what the plan's names need, if it has them. A whole one takes its place when it
  /// falls short, so no set of headers is built more than twice.
  static std::optional<Preamble> obtain(const Job &job, const Plan &plan, Inputs &inputs);
  /// Whether `obtain` would have nothing to build.
  static bool isAtHand(const Job &job, const Plan &plan, Inputs &inputs);

  bool isPruned() const { return !unused.empty(); }
  /// Whether code with these names finds all that it would in the whole headers.
  bool serves(const llvm::StringSet<> &names) const;

  /// The inputs, with its two files.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> layOver(Inputs &inputs) const;

  std::string includes;
  Entry entry;
  llvm::StringRef compiled, unused;
};

} // namespace warplint

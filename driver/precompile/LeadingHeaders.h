// Precompiles the `#include` lines that start a file, on top of its preamble. A parse then starts behind them.
//
// That costs more than a parse, so a file with no kernel of its own gets them only when the same lines and headers are
// met a second time.
#pragma once

#include "driver/precompile/IncludeOrder.h"
#include "driver/precompile/Preamble.h"

#include <clang/Frontend/CompilerInstance.h>

namespace warplint {

/// What the parse of the headers saw. Locations and declarations are numbered as in their precompiled form.
struct HeaderNotes {
  std::vector<uint64_t> declarations, fileStarts, disabledEnds;

  std::vector<Lookup> lookups;
  std::string directives;
  uint64_t signatureLength = 0;
};

class LeadingHeaders {
public:
  /// Loads them, or builds them if it is time.
  LeadingHeaders(const Job &job, const PreamblePlan &plan, const Preamble &preamble, Inputs &inputs);

  /// Makes `command` use them, or else the preamble alone, through the file system that is returned.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> attach(std::vector<std::string> &command) const;
  void beginParse(clang::Preprocessor &preprocessor, IncludeOrder &order) const;
  /// Adds what they hold to the watcher's lists and to the AST's traversal scope; or notes that they have been met.
  void endParse(clang::CompilerInstance &compiler, IncludeWatcher &watcher) const;

private:
  /// Stores them, unless they show that the plan is wrong.
  void build(const PreamblePlan &plan) const;

  const Job &job;
  const Preamble &preamble;
  Inputs &inputs;
  /// The lines, and where the file goes on.
  std::string source;
  size_t end = 0;
  /// A file beside the job's, so that its headers are found in the same places.
  std::string sourcePath, key;
  std::optional<Entry> entry;
  /// Empty where they are not used.
  llvm::StringRef compiled;
  HeaderNotes notes;
};

} // namespace warplint

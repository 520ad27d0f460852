// Precompiles the `#include` lines that start a file, on top of its preamble. A parse then starts behind them.
//
// That costs more than a parse, so a file with no kernel of its own gets them only when the same lines and headers are
// met a second time. A file whose headers are mostly one large header uses that alone, and shares it with others.
#pragma once

#include "driver/precompile/IncludeOrder.h"
#include "driver/precompile/LeadingIncludes.h"
#include "driver/precompile/Preamble.h"

#include <clang/Frontend/CompilerInstance.h>

namespace warplint {

/// What the parse of the headers saw. Locations and declarations are numbered as in their precompiled form.
struct HeaderNotes {
  std::vector<uint64_t> declarations, fileStarts, disabledEnds;

  std::vector<std::string> files;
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
  /// After a parse from a shared header, builds the file's own if they have turned out to hold much more.
  void buildOwnIfDue() const;

private:
  std::string keyOf(const LeadingIncludes &includes) const;
  /// Builds them first if they have been met, or if `isUrgent`. Says whether they can be used.
  bool load(const LeadingIncludes &includes, bool isUrgent);
  /// The next parse then builds them.
  void noteMeeting(const LeadingIncludes &includes) const;
  /// Stores them, unless they show that the plan is wrong.
  void build(const LeadingIncludes &includes) const;

  const Job &job;
  const PreamblePlan &plan;
  const Preamble &preamble;
  Inputs &inputs;
  LeadingIncludes own, shared;
  /// One of those two, or null.
  const LeadingIncludes *used = nullptr;
  /// A file with kernels is the likeliest to be edited, and the trials of their fixes parse it again at once.
  bool hasKernel = false;
  std::optional<Entry> entry;
  llvm::StringRef compiled;
  HeaderNotes notes;
};

} // namespace warplint

// Parses one file's device side, reading on past errors and missing headers.
#pragma once

#include "checks/ast/ParseErrors.h"
#include "driver/unit/Checkpoint.h"
#include "driver/unit/Job.h"

#include <clang/Sema/Sema.h>

namespace warplint {

struct MissingHeader {
  std::string name;
  /// From the `#` to the end of the name.
  clang::SourceRange directive;
  bool hasStandIn;
};

struct ParsedUnit {
  clang::Sema &sema;
  /// Grows if more templates are instantiated.
  ParseErrors &errors;
  /// In the user's code.
  std::vector<MissingHeader> missingHeaders;
  /// What conditional directives left out, each from its directive on.
  std::vector<clang::SourceRange> disabled;
  std::vector<clang::FileID> userFiles;
  /// The folders in which the repository turned out to hold headers that no flag leads to.
  std::vector<std::string> foundFolders;
  std::vector<Lookup> lookups;
  /// Whether the errors so far may be for want of declarations that were pruned. The file is then parsed again, and
  /// nothing that was found in this parse should be kept.
  std::function<bool()> isVoid;
};

/// Calls `use` while the AST is alive. Fails if Clang could not read the file at all. `checkpoint` may be null.
llvm::Error parse(const Job &job, Inputs &inputs, Checkpoint *checkpoint, llvm::function_ref<void(ParsedUnit &)> use);

} // namespace warplint

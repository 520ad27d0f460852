// Parses one file's device side, reading on past errors and missing headers.
#pragma once

#include "checks/ast/ParseErrors.h"
#include "driver/cache/Inputs.h"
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
};

/// Calls `use` while the AST is alive. Fails if Clang could not read the file at all.
llvm::Error parse(const Job &job, Inputs &inputs, llvm::function_ref<void(ParsedUnit &)> use);

} // namespace warplint

// What an edit of a kernel's text bears on, beyond the instance and the launch of its finding.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// A kernel's instance under one of its launches, or under none.
struct Variant {
  const clang::FunctionDecl *kernel;
  const Launch *launch;
};

/// Parses the unit again with some edits, into an AST of its own, and calls `use` while that is alive. It does not if
/// the edits cannot be applied, or Clang stops.
using Reparser = std::function<void(llvm::ArrayRef<Edit>, llvm::function_ref<void(ParsedUnit &)> use)>;

struct Surroundings {
  /// Every variant in the unit that runs the function's text.
  std::function<std::vector<Variant>(const clang::FunctionDecl &)> variantsThatRun;
  /// What conditional directives left out.
  llvm::ArrayRef<clang::SourceRange> disabled;
  llvm::ArrayRef<clang::FileID> userFiles;
  const UnitIndex &index;
  const ParseErrors &errors;
  Reparser reparse;
  /// Of all kernels.
  llvm::ArrayRef<RecordedLaunch> recorded;
  /// Those that the command line defines.
  llvm::ArrayRef<std::string> definedMacros;
  bool mayBeBuiltForAmd = false;
};

} // namespace warplint

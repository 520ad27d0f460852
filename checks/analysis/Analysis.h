// From a parsed translation unit to findings: the one entry point of every front end.
#pragma once

#include "checks/core/Check.h"
#include "checks/finding/UnitResult.h"
#include "checks/transform/Surroundings.h"

namespace warplint {

struct AnalysisOptions {
  const Target &target;
  const Language &language;
  bool isTargetAssumed = false;
  /// Whether to run every instance and launch, however long they take.
  bool isThorough = false;
  EditSearch editSearch = EditSearch::Some;
  /// For `EditSearch::Candidates`.
  bool allowsUnsafeEdits = false;
  Thresholds thresholds;
  /// The block shape for launches that do not show theirs.
  std::optional<Dim3> fallbackBlock;
  HintRules hints;
  /// Those that the command line defines.
  std::vector<std::string> definedMacros;
  bool mayBeBuiltForAmd = false;
  /// Launches of this unit's kernels from other files.
  llvm::ArrayRef<Launch> foreignLaunches;
  llvm::ArrayRef<RecordedLaunch> recorded;
  /// Whether only the hashes of recorded kernels are wanted.
  bool onlyMatchesLaunches = false;
  /// Whether the report's rows get their estimates.
  bool timesKernels = false;
  bool wantsHovers = false;
  /// Whether placeholders stand for the types of a header that was not found, and whether macros were guessed.
  bool hasUnknownTypes = false, hasAssumedMacros = false;
  /// Whether some of those are sizes.
  bool hasAssumedSizes = false;
  /// The files for all of whose kernels this unit answers, even those that it neither launches nor instantiates.
  llvm::ArrayRef<std::string> owned;
  /// A glob over the kernels whose traces are wanted as text, and whether every warp's are.
  std::string tracedKernels;
  bool tracesAllWarps = false;
  /// Whether each finding gets an experiment. Its files and flags are left to the caller.
  bool plansValidation = false;
};

struct Analysis {
  UnitResult result;
  /// Launches of kernels that are defined elsewhere.
  std::vector<Launch> foreignLaunches;
  /// The definitions, templates included.
  std::vector<const clang::FunctionDecl *> kernels;
};

/// It instantiates the templates that it needs. `reparse` serves the trials of fixes, and never touches `unit`.
Analysis analyse(ParsedUnit &unit, const AnalysisOptions &options, const Reparser &reparse);

} // namespace warplint

// From a parsed translation unit to findings: the one entry point of every front end.
#pragma once

#include "checks/core/Check.h"
#include "checks/finding/UnitResult.h"
#include "checks/launch/Language.h"
#include "checks/launch/Symbols.h"

#include <functional>

namespace warplint {

struct KernelView;

/// A kernel template's instances for made-up arguments, or why there are none.
struct GuessedInstances {
  std::vector<const clang::FunctionDecl *> instances;
  std::string failure;
};

struct AnalysisOptions {
  const Target &target;
  const Language &language;
  bool isTargetAssumed = false;
  /// Whether to run every instance of a template, however long they take.
  bool isThorough = false, triesEveryFix = false;
  Thresholds thresholds;
  /// The block shape for launches that do not show theirs.
  std::optional<Dim3> fallbackBlock;
  std::function<KernelHints(const clang::FunctionDecl &)> hintsFor;
  /// What conditional directives left out.
  llvm::ArrayRef<clang::SourceRange> disabled;
  llvm::ArrayRef<clang::FileID> userFiles;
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
  /// Whether placeholders stand for the types of a header that was not found.
  bool hasUnknownTypes = false;
  /// Whether this unit answers for all kernels in a file, even those that it neither launches nor instantiates.
  std::function<bool(llvm::StringRef file)> owns;
  /// Gives a kernel's instance its body, if it has none yet.
  std::function<void(const clang::FunctionDecl &instance)> instantiate;
  std::function<GuessedInstances(const clang::FunctionDecl &pattern)> guessInstances;
  /// The instance with these arguments, as a symbol spells them; null if there is none.
  std::function<const clang::FunctionDecl *(const clang::FunctionDecl &pattern, llvm::ArrayRef<std::string> arguments)>
      nameInstance;
  Reparser reparse;
  /// Set where a kernel's traces are wanted as text.
  std::function<std::string(const KernelView &)> listTraces;
  /// Set where findings are to be validated.
  std::function<Experiment(const KernelView &, const Finding &)> designExperiment;
};

struct Analysis {
  UnitResult result;
  /// Launches of kernels that are defined elsewhere.
  std::vector<Launch> foreignLaunches;
  /// The definitions, templates included.
  std::vector<const clang::FunctionDecl *> kernels;
};

Analysis analyse(clang::ASTContext &ast, const ParseErrors &errors, const AnalysisOptions &options);

} // namespace warplint

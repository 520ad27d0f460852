// What the analyses of one unit's kernels share: its index, its launches, and its share of trials.
#pragma once

#include "checks/analysis/Analysis.h"
#include "checks/analysis/ShortLaunches.h"
#include "checks/launch/LaunchReader.h"

namespace warplint {

/// What a user may call a kernel.
std::vector<std::string> namesOf(const clang::FunctionDecl &kernel);

class UnitContext {
public:
  UnitContext(ParsedUnit &unit, const AnalysisOptions &options, const Reparser &reparse);

  KernelEntry entryOf(const clang::FunctionDecl &kernel) const;
  KernelHints hintsFor(const clang::FunctionDecl &kernel);
  bool hasLaunch(const clang::FunctionDecl &kernel) const;
  /// This unit's, and then those of other files.
  std::vector<const Launch *> launchesOf(const clang::FunctionDecl &kernel);
  /// For host code, which has no variants.
  Surroundings surroundings() const;
  Surroundings surroundingsOf(const KernelView &view);
  /// Explores the launch again, since few are ever asked about.
  std::optional<Workload> workloadOf(const clang::CallExpr &call);
  /// Of the recorded launches that one in the source stands for, `workloadOf` takes the one that is made most often.
  void noteRecorded(const clang::FunctionDecl &kernel, const Launch &launch);

  ParsedUnit &unit;
  const AnalysisOptions &options;
  const UnitIndex index;
  LaunchReader reader;
  size_t trialsLeft;
  std::vector<TimedLaunch> timed;
  UnitResult result;

private:
  auto foreignLaunchesOf(const clang::FunctionDecl &kernel) const;
  std::vector<Variant> variantsThatRun(const clang::FunctionDecl &function, const KernelView &view);

  const Reparser &reparse;
  /// Unset until a kernel is run.
  std::optional<Uploads> uploads;
  std::map<std::pair<const clang::FunctionDecl *, Place>, Launch> commonest;
};

} // namespace warplint

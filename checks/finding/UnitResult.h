// What was found in one translation unit, kernel by kernel.
#pragma once

#include "checks/finding/Finding.h"
#include "checks/finding/Fitness.h"
#include "checks/finding/Gap.h"

namespace warplint {

/// Which edits are looked for, from the fewest to the most.
enum class EditSearch : uint8_t {
  None,
  /// Those for findings, until the unit has had its share of trials.
  Some,
  All,
  /// For `tune`: several for each recorded kernel that takes much of the time, with or without a finding.
  Candidates,
};

/// `tune` leaves alone a kernel that has less than this of the program's time on the GPU.
constexpr double kLeastTunedShare = 0.02;

/// An edit for `tune` to time.
struct Candidate {
  /// One of the kernel's recorded launches.
  struct Case {
    /// Of all launches of that entry.
    double microseconds = 0;
    Experiment experiment;
  };

  /// What the fix does, without what it changes or assumes.
  std::string action;
  Fix fix;
  bool lowersPrecision = false;
  /// Whether its steps have shown that it keeps the results.
  bool isProved = false;
  std::vector<Case> cases;
};

/// A kernel as it is written: a template counts once.
struct KernelResult {
  enum class Coverage : uint8_t { Skipped, Partial, Full };
  /// What the analysis stood on, from the weakest to the strongest.
  enum class Basis : uint8_t { LeftToOwner, Guessed, Unlaunched, Launched, Recorded };

  std::string name;
  Place place;
  Coverage coverage = Coverage::Full;
  Basis basis = Basis::Guessed;
  /// Why the coverage is not full.
  Gap gap;
  /// Whether another file could launch it.
  bool isExported = false;
  /// Whether only the words of its launch were found. Never leaves the worker.
  bool isLaunchOnly = false;
  /// How many instances of a template were left out to save time.
  unsigned instancesLeft = 0;
  std::vector<Finding> findings;
  /// Under the first launch that has a warning, else the first that touches memory.
  std::optional<Fitness> fitness;
  /// In its place, one for each instance that was recorded.
  std::vector<Fitness> instances;
  /// For `warplint trace`.
  std::string traces;
  /// For an editor: what each access costs, and the kernel's time.
  std::vector<Remark> hovers;
  /// For `tune`; and why there is none.
  std::vector<Candidate> candidates;
  std::string whyNoCandidate;
};

/// A line of the launch file whose kernel was found, and today's hashes of that kernel and of its launches.
struct MatchedLine {
  unsigned line = 0;
  std::string kernelHash;
  std::vector<std::string> launchHashes;
  /// What the model saw on its capture, as the launch file has that; or empty.
  std::string counts;
};

struct UnitResult {
  std::vector<KernelResult> kernels;
  /// Findings about library calls.
  std::vector<Finding> hostFindings;
  std::vector<Fitness> libraryCalls;
  /// Of the launch file: the lines that were used, and what no longer holds of those that name a kernel of this unit.
  std::vector<MatchedLine> matchedLines;
  std::vector<Remark> staleLaunches;
  /// The user's functions that kernels call, and that another file must define.
  std::vector<std::string> missingFunctions;
};

} // namespace warplint

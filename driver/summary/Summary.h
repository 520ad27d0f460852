// Joins the units' results into what the user is shown.
#pragma once

#include "driver/workspace/Schedule.h"
#include "validation/Measurements.h"

#include <llvm/ADT/StringMap.h>

namespace warplint {

/// How far a known finding went. One that has since become a warning, or spread to more lines, is new again.
struct Extent {
  static Extent of(const Finding &finding) { return {finding.severity, finding.also.size() + 1}; }

  Severity severity = Severity::Warning;
  size_t lines = SIZE_MAX;
};

struct Summary {
  /// Most costly first. Paths are relative to the working directory where they lie under it.
  std::vector<Finding> findings;
  std::vector<Finding> hiddenNotes;
  /// The kernels that were not analysed in full.
  std::vector<KernelResult> incomplete;
  /// For `tune`: the kernels that were recorded.
  std::vector<KernelResult> recorded;
  std::vector<Failure> failures;
  /// What was not read, besides kernels and failed files.
  std::vector<Remark> unread;
  /// Things to tell the user that are no findings.
  std::vector<Remark> advice;
  std::vector<std::string> files;
  size_t analysed = 0, skipped = 0, warnings = 0, notes = 0;
  /// One for each kernel that was analysed, and for each library call.
  std::vector<Fitness> rows;
  /// The devices that were named, by their targets.
  std::map<std::string, Gpu> gpus;
  std::string traces;
  std::vector<Remark> hovers;
  /// The time of all recorded launches, also of kernels that are in no source; 0 where they were not timed.
  double recordedMicroseconds = 0;
  /// The recorded kernels that are in none of the files, as their symbols.
  std::vector<std::string> unmatchedLaunches;
  std::vector<MatchedLine> matchedLines;
  /// The user's files that the results were made from.
  std::set<std::string> inputs;
  /// How many findings a baseline or an earlier commit already had.
  size_t known = 0;
  size_t instancesLeft = 0;
  double modelSeconds = 0;

  /// Which share of the files this is, and of how many.
  unsigned shard = 1, shards = 1;
  /// What all shards of one run have in common, by a name for the user.
  std::map<std::string, std::string> setting;
  /// Set after validation.
  std::optional<Measurements> measurements;

  /// Takes out the findings, shown or hidden, that `isGone` picks. Returns how many shown ones there were.
  size_t remove(llvm::function_ref<bool(const Finding &)> isGone);
  /// `earlier` is by fingerprint.
  void leaveOutKnown(const llvm::StringMap<Extent> &earlier);
  /// Whether a file failed, or there were kernels and none could be analysed.
  bool hasFailed() const { return !failures.empty() || (analysed == 0 && skipped > 0 && warnings == 0); }
};

llvm::Expected<Summary> summarise(Workspace &workspace, std::vector<FinishedJob> jobs);

/// Joins what was found in several shares of the files, or for several targets.
Summary combine(llvm::ArrayRef<Summary> parts);

/// Joins the JSON output of every shard.
llvm::Expected<Summary> mergeShards(llvm::ArrayRef<std::string> paths);

/// Gives each finding a fingerprint that holds while lines move and are reformatted. Findings that read alike are told
/// apart by their order.
void assignFingerprints(Summary &summary);

/// For a later run to read, not for users; validation is left out.
llvm::json::Value toJSON(const Summary &summary);
bool fromJSON(const llvm::json::Value &json, Summary &summary, llvm::json::Path path);

} // namespace warplint

// What a worker process is asked to do with one translation unit, and its answer.
#pragma once

#include "checks/finding/Comparison.h"
#include "checks/finding/UnitResult.h"
#include "checks/launch/Launch.h"
#include "driver/project/Repository.h"
#include "driver/project/Shortcuts.h"

namespace warplint {

struct Job {
  std::string file;
  /// Where missing headers are looked for.
  std::string repository;
  std::string config, target;
  /// Unset where the target's typical one stands for it.
  std::optional<Gpu> gpu;
  /// The toolkit's include folder, or empty.
  std::string toolkit;
  std::vector<std::string> flags;
  /// Whether the flags are the build's own, so that the macros it leaves undefined are meant to be.
  bool flagsAreExact = false;
  /// See `ParsedUnit::commandLine`.
  std::vector<std::string> commandLine;
  std::string block;
  bool plansValidation = false;
  /// A glob over the kernels whose traces are wanted, and whether every warp's are.
  std::string tracedKernels;
  bool tracesAllWarps = false;
  /// The launch file, or empty.
  std::string recording;
  bool onlyMatchesLaunches = false, timesKernels = false, wantsHovers = false;
  /// The files whose kernels are all to be analysed.
  std::vector<std::string> owned;
  std::vector<Launch> launches;
  /// Files to read in place of others.
  std::map<std::string, std::string> overlays;
  bool isTargetAssumed = false;
  /// Whether any of the run's targets is AMD's, so that a fix must build there too.
  bool hasAmdTarget = false;
  /// The standard that the flags ask for, where it is older than can be read.
  std::string olderStandard;
  Dialect language = Dialect::Cuda;
  /// Whether it has OpenMP's target constructs, which only a parse of the host's side can read.
  bool readsOpenMp = false;
  Shortcuts shortcuts;
  bool isThorough = false, allowsUnsafeEdits = false;
  EditSearch editSearch = EditSearch::Some;

  /// For `compare`: the one job that reads the unit's old version.
  std::vector<Job> earlier;
  /// Whether it checks fixes, and so looks only for a difference.
  bool wantsOnlyWitnesses = false;

  // What one parse finds that the next one needs. These never leave the worker.
  /// Whether PyTorch's own headers are read where the flags lead to them, and not the far shorter stand-in.
  bool readsPyTorch = false;
  /// Whether the text leaves out a word that Clang needs and nvcc does not.
  bool omitsWords = false;
  /// Whether the text is a fix's, and so not worth remembering.
  bool isTrial = false;
  /// Declarations ahead of the file, for the names of headers that were not found.
  std::string placeholders;
  /// The flags that define macros on a guess, each behind a space.
  std::string assumedMacros;
  /// Whether some of those are sizes, whose real values are not known.
  bool hasAssumedSizes = false;
};

/// A header that no flag led to, and where the repository has it; empty if nowhere.
struct Lookup {
  std::string name, includer, found;
};

bool stillHold(llvm::ArrayRef<Lookup> lookups, const Repository &repository);

struct JobResult {
  /// Why there is no result.
  std::string failure;
  UnitResult unit;
  /// Code that was not read, and of which it is not known that it is a kernel.
  std::vector<Remark> unread;
  /// The headers that were not found and may hold kernels, each with its name as the message.
  std::vector<Remark> missingLibraries;
  /// The device lambdas and function objects that its kernels run, and those that it may give to a library.
  std::vector<Place> functorsRun, otherFunctors;
  /// Launches of kernels that are defined elsewhere.
  std::vector<Launch> launches;
  /// The user's files that were read.
  std::vector<std::string> files;
  /// Clang's errors, and the headers that were not found.
  std::vector<std::string> problems;
  std::vector<Lookup> lookups;
  std::vector<Comparison> comparisons;
  /// In the warp model and the checks. Not cached.
  double modelSeconds = 0;
};

llvm::json::Value toJSON(const Job &job);
llvm::json::Value toJSON(const Lookup &lookup);
llvm::json::Value toJSON(const JobResult &result);
bool fromJSON(const llvm::json::Value &json, Job &job, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Lookup &lookup, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, JobResult &result, llvm::json::Path path);

} // namespace warplint

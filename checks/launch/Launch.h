// A kernel launch as the host code gives it.
#pragma once

#include "checks/finding/Finding.h"
#include "checks/launch/DataCounts.h"
#include "checks/program/ByOffset.h"
#include "checks/program/Terms.h"
#include "checks/target/Target.h"

#include <llvm/Support/JSON.h>

namespace warplint {

/// What a recording says of a launch beyond its shape and its arguments.
struct Tally {
  int64_t count = 1, registers = 0;
  /// The mean time of one, and how long the GPU idles ahead of one; unset where they were not measured.
  std::optional<double> microseconds, idleMicroseconds;
  /// Whether the times are known to be of today's kernel and launch, on the target's kind of GPU.
  bool isCurrent = false;

  /// Of each thread's stack, with the registers that were spilled to it.
  int64_t localBytes = 0;

  double totalMicroseconds() const { return static_cast<double>(count) * microseconds.value_or(0); }
  /// Only this may weigh against a finding.
  std::optional<double> currentMicroseconds() const { return isCurrent ? microseconds : std::nullopt; }
};

struct Launch {
  /// The kernel's `linkName`.
  std::string kernel;
  Place place;
  std::string sourceLine;
  Terms terms;
  /// Each holds three terms, or none if nothing is known.
  std::vector<TermId> grid, block;
  std::optional<TermId> sharedBytes;
  /// For each parameter, its known scalars.
  std::vector<ByOffset<TermId>> arguments;
  std::vector<TermId> conditions;
  /// Whether the block's size comes at run time, and this is the arm of a dispatch for one value of it.
  bool isBlockDispatched = false;
  /// The function that makes it.
  std::string caller;
  /// About how often the program makes it, by the loops around it.
  double repeats = 1;
  /// Its `hashOfLaunch`, where a recording needs that.
  std::string textHash;
  /// Whether its function has more callers than were read.
  bool hasUnreadWays = false;
  /// Set for a launch from a recording, which never leaves its unit.
  std::optional<Tally> recorded;
  /// Likewise: the path of its capture, if it has one, and each argument's bytes.
  std::string capture;
  std::vector<std::string> argumentBytes;
  /// Likewise: what the model saw on its data.
  std::optional<DataCounts> counts;
  /// Likewise: the size of its clusters, where the launch gives that.
  std::optional<Dim3> cluster;

  /// Whether the model would see no difference.
  bool isLike(const Launch &other) const {
    return std::tie(terms, grid, block, sharedBytes, arguments) ==
           std::tie(other.terms, other.grid, other.block, other.sharedBytes, other.arguments);
  }
};

llvm::json::Value toJSON(const Term &term);
llvm::json::Value toJSON(const Launch &launch);
bool fromJSON(const llvm::json::Value &json, Term &term, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Launch &launch, llvm::json::Path path);

} // namespace warplint

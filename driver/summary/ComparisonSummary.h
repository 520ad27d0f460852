// What `warplint compare` shows.
#pragma once

#include "checks/finding/Comparison.h"
#include "checks/finding/Finding.h"
#include "driver/workspace/Workspace.h"

namespace warplint {

struct ComparisonSummary {
  /// By their places. Paths are relative to the working directory where they lie under it.
  std::vector<Comparison> comparisons;
  std::vector<Failure> failures;
  /// What was not compared, and makes no answer unknown.
  std::vector<Remark> notes;
  /// The entries that `--since` leaves out, as their code is the same.
  size_t unchanged = 0;
};

} // namespace warplint

// Each translation unit is analysed in a process of its own, so that a crash or a runaway costs only that unit.
#pragma once

#include "driver/job/Job.h"

#include <chrono>
#include <mutex>
#include <set>

namespace warplint {

constexpr llvm::StringLiteral kWorkerFlag = "--internal-worker";

/// The worker's `main`: reads a job from `path`, and replaces it with the result.
int workerMain(llvm::StringRef path);

/// The failure of a job that a signal cut off.
constexpr llvm::StringLiteral kInterrupted = "the run was interrupted";

class Workers {
public:
  using Clock = std::chrono::steady_clock;

  /// Runs the jobs, `threads` at a time (0: one a core), and shows their progress on stderr.
  std::vector<JobResult> run(llvm::ArrayRef<Job> jobs, unsigned threads);
  /// From any thread. Makes the jobs that are running, and any more until `resume`, fail at once.
  void cancel();
  void resume();

  /// When the jobs are cancelled.
  Clock::time_point deadline = Clock::time_point::max();

private:
  llvm::Expected<JobResult> runOne(const Job &job);

  std::mutex lock;
  std::set<int> running;
  bool isCancelled = false;
};

} // namespace warplint

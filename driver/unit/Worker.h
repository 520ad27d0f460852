// Each translation unit is analysed in a process of its own, so that a crash or a runaway costs only that unit.
#pragma once

#include "driver/unit/Job.h"

namespace warplint {

constexpr llvm::StringLiteral kWorkerFlag = "--internal-worker";
constexpr unsigned kJobSeconds = 300;

/// Puts a worker's limits on this process, and runs `work` on a large stack.
void runAsWorker(llvm::function_ref<void()> work);

/// The worker's `main`: reads a job from `path`, and replaces it with the result.
int workerMain(llvm::StringRef path);

llvm::Expected<JobResult> runInNewProcess(const Job &job);

/// Runs the jobs, `threads` at a time (0: one a core), with a progress line if stderr is a terminal.
std::vector<JobResult> runJobs(llvm::ArrayRef<Job> jobs, unsigned threads,
                               llvm::function_ref<llvm::Expected<JobResult>(const Job &)> run);

} // namespace warplint

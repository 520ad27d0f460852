// Workers that stay from one edit to the next, each with its parse stopped at a `Checkpoint`.
#pragma once

#include "driver/editor/Child.h"
#include "driver/unit/Job.h"

#include <set>

namespace warplint {

constexpr llvm::StringLiteral kResidentFlag = "--internal-resident";

/// A resident's `main`. It answers each message with its job's result, and ends when it cannot.
[[noreturn]] void residentMain(llvm::StringRef editedFile);

class Residents {
public:
  /// From any thread.
  llvm::Expected<JobResult> run(const Job &job, const std::string &editedFile);
  /// From any thread. Makes the jobs that are running, and any more until `resume`, fail at once.
  void cancel();
  void resume();
  /// Ends those that have had no work since the last call.
  void dismissIdle();

private:
  std::mutex lock;
  bool isCancelled = false;
  std::set<const Child *> working;
  /// By their job.
  std::map<std::string, std::unique_ptr<Child>> idle, busy;
};

} // namespace warplint

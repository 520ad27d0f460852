// Workers that stay from one edit to the next, each with its parse stopped at a `Checkpoint`.
#pragma once

#include "driver/editor/Child.h"
#include "driver/unit/Job.h"

namespace warplint {

constexpr llvm::StringLiteral kResidentFlag = "--internal-resident";

/// A resident's `main`. It answers each message with its job's result, and ends when it cannot.
[[noreturn]] void residentMain(llvm::StringRef editedFile);

class Residents {
public:
  /// From any thread.
  llvm::Expected<JobResult> run(const Job &job, const std::string &editedFile);
  /// Ends those that have had no work since the last call.
  void dismissIdle();

private:
  std::mutex lock;
  /// By their job.
  std::map<std::string, std::unique_ptr<Child>> idle, busy;
};

} // namespace warplint

// What one run of `tune` starts: the build, the program and the runner. It keeps their time, and their turns on the
// GPU.
#pragma once

#include "checks/launch/Recording.h"
#include "driver/options/Options.h"
#include "driver/tune/Printout.h"

#include <chrono>

namespace warplint {

class Session {
public:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  struct Outcome {
    /// Empty if it exited with 0.
    std::string failure;
    /// Of both streams.
    std::string output;
    Seconds time{};
    /// For a recorded run.
    std::vector<RecordedLaunch> launches;

    /// The failure, and the end of the output.
    std::string describe() const;
  };

  /// `folder` is for its files.
  Session(const Options &options, std::string folder);

  /// Past `limit`, or on an interrupt, it is ended with all that it started.
  Outcome run(llvm::ArrayRef<std::string> command, Seconds limit = Seconds::max(),
              llvm::ArrayRef<std::string> variables = {});
  /// The same, once no other run of `tune` on this host uses the GPU.
  Outcome runOnGpu(llvm::ArrayRef<std::string> command, Seconds limit = Seconds::max(),
                   llvm::ArrayRef<std::string> variables = {});
  /// Runs the user's program. `captures` is the folder for its memory, or empty.
  llvm::Expected<Outcome> record(Seconds limit, const std::string &captures = "");

  /// Of the budget. Waiting for the GPU costs none.
  Seconds left() const { return deadline - Clock::now(); }
  /// For a lint whose workers stop when only `reserve` is left.
  Options optionsFor(Workers &workers, Seconds reserve) const;
  void say(const llvm::Twine &progress) const;

  const Options &options;
  const std::string folder;
  /// To build, run and check the program once.
  Seconds round{};
  /// Spent on the GPU, other than in the program and its check.
  Seconds timing{};
  /// The last run of the program with the edits that are kept, and with no capture.
  std::optional<Outcome> latest;
  /// What the original prints; unset where a check judges the program.
  std::optional<Printout> printout;

private:
  const Clock::time_point start = Clock::now();
  Clock::time_point deadline;
  unsigned recordings = 0;
};

} // namespace warplint

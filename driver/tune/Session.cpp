#include "driver/tune/Session.h"

#include "driver/commands/Recorder.h"
#include "driver/project/Paths.h"
#include "driver/unit/Interrupt.h"
#include "driver/unit/Worker.h"
#include "record/library/Tally.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace warplint {

using namespace std::chrono_literals;

std::string Session::Outcome::describe() const {
  constexpr size_t kMostShown = 2000;
  // A compiler's first error may be far from the end.
  const llvm::StringRef all = llvm::StringRef(output).rtrim();
  const size_t error = all.find("error:");
  const llvm::StringRef shown =
      error == llvm::StringRef::npos ? all.take_back(kMostShown) : all.substr(all.rfind('\n', error) + 1, kMostShown);
  return failure + (shown.empty() ? "" : "\n" + shown.str());
}

Session::Session(const Options &options, std::string folder)
    : options(options), folder(std::move(folder)), deadline(start + std::chrono::seconds(options.budget)) {}

Options Session::optionsFor(Workers &workers, Seconds reserve) const {
  workers.deadline = deadline - std::chrono::duration_cast<Clock::duration>(reserve);
  Options own = options;
  own.workers = &workers;
  return own;
}

void Session::say(const llvm::Twine &progress) const {
  llvm::errs() << llvm::formatv("warplint: [{0:f0} s] {1}\n", Seconds(Clock::now() - start).count(), progress.str());
}

Session::Outcome Session::run(llvm::ArrayRef<std::string> command, Seconds limit,
                              llvm::ArrayRef<std::string> variables) {
  const std::string log = joinPath(folder, "output.log");
  std::ignore = llvm::sys::fs::remove(log);
  std::vector<llvm::StringRef> environment(variables.begin(), variables.end());
  llvm::copy_if(llvm::toStringRefArray(environ), std::back_inserter(environment), [&](llvm::StringRef own) {
    return llvm::none_of(variables,
                         [&](llvm::StringRef given) { return given.split('=').first == own.split('=').first; });
  });
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(command.front());
  std::string problem = "it is not on the path";
  const Clock::time_point begun = Clock::now();
  // It gets a process group of its own, so that all of it can be ended.
  const pid_t child =
      !path || interruptSignal() != 0
          ? 0
          : llvm::sys::ExecuteNoWait(*path, llvm::to_vector_of<llvm::StringRef>(command), environment, {"", log, log},
                                     0, &problem, nullptr, nullptr, /*DetachProcess=*/true)
                .Pid;
  if (child == 0)
    return {"cannot run " + command.front() + ": " + problem};

  int status = 0;
  std::optional<Clock::time_point> stopped;
  while (waitpid(child, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(2ms);
    if (!stopped && (interruptSignal() != 0 || Clock::now() - begun > limit)) {
      // A build removes the file that it was writing.
      kill(-child, SIGTERM);
      stopped = Clock::now();
    } else if (stopped && Clock::now() - *stopped > 2s) {
      kill(-child, SIGKILL);
    }
  }
  if (stopped)
    kill(-child, SIGKILL);
  return {.failure = stopped ? llvm::formatv("it was stopped after {0:f0} s", Seconds(*stopped - begun).count()).str()
                     : WIFSIGNALED(status)      ? strsignal(WTERMSIG(status))
                     : WEXITSTATUS(status) != 0 ? "exit status " + std::to_string(WEXITSTATUS(status))
                                                : "",
          .output = textOrNothing(log),
          .time = Clock::now() - begun};
}

Session::Outcome Session::runOnGpu(llvm::ArrayRef<std::string> command, Seconds limit,
                                   llvm::ArrayRef<std::string> variables) {
  // Every user's runs must find the one file, and Linux lets nobody "create" another's in /tmp.
  constexpr const char *kTurns = "/tmp/warplint-gpu.lock";
  constexpr int kFlags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  int lock = open(kTurns, kFlags);
  lock = lock < 0 ? open(kTurns, kFlags | O_CREAT, 0444) : lock;
  if (lock < 0)
    return {llvm::formatv("cannot take a turn on the GPU: {0}: {1}", kTurns, llvm::errnoAsErrorCode().message())};
  // Only its maker can, whose umask may have hidden it from the others.
  fchmod(lock, 0444);
  const llvm::scope_exit closer([&] { close(lock); });
  const Clock::time_point asked = Clock::now();
  for (bool isTold = false; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && interruptSignal() == 0;
       std::this_thread::sleep_for(20ms))
    if (!std::exchange(isTold, true))
      say("waiting for another run to leave the GPU");
  deadline += Clock::now() - asked;
  return run(command, limit, variables);
}

llvm::Expected<Session::Outcome> Session::record(Seconds limit, const std::string &captures) {
  // A gigabyte takes seconds to save, and again to load for each heat.
  constexpr uint64_t kCaptureShare = 256 << 20;
  const std::string library = joinPath(folder, "recorder.so"),
                    journals = joinPath(folder, "run" + std::to_string(recordings));
  if (llvm::Error error = recordings++ == 0 ? makeRecorder(library, options.toolkit) : llvm::Error::success())
    return error;
  if (const std::error_code error = llvm::sys::fs::create_directory(journals))
    return llvm::createFileError(journals, error);
  std::vector<std::string> variables{"CUDA_INJECTION64_PATH=" + library, recorder::kFolderVariable + ("=" + journals)};
  if (!captures.empty())
    llvm::append_values(variables, recorder::kCapturesVariable + ("=" + captures),
                        recorder::kCaptureShareVariable + ("=" + std::to_string(kCaptureShare)));
  Outcome outcome = runOnGpu(options.program, limit, variables);
  outcome.launches = readJournals(journals);
  return outcome;
}

} // namespace warplint

#include "driver/commands/Record.h"

#include "checks/launch/Recording.h"
#include "driver/cache/Store.h"
#include "driver/commands/CaptureFolder.h"
#include "driver/commands/Recorder.h"
#include "driver/commands/SourceHashes.h"
#include "driver/commands/Toolkit.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "record/library/Tally.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <csignal>
#include <sys/wait.h>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace {

/// A signal is the program's to act on, and what it has launched by then is still written.
llvm::Expected<int> runToItsEnd(llvm::ArrayRef<std::string> program) {
  static pid_t child;
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program.front());
  std::string problem = "it is not on the path";
  child = path ? llvm::sys::ExecuteNoWait(*path, llvm::to_vector_of<llvm::StringRef>(program), std::nullopt, {}, 0,
                                          &problem)
                     .Pid
               : 0;
  if (child == 0)
    return llvm::createStringError("cannot run " + program.front() + ": " + problem);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    std::ignore = std::signal(signal, [](int received) { kill(child, received); });
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  constexpr int kSignalled = 128;
  return WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
}

/// A launcher that wraps each rank in a `record` of its own gives them all one output, so each but the first adds its
/// number.
std::string outputOfRank(const std::string &output) {
  for (const char *variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID", "LOCAL_RANK"})
    if (const llvm::StringRef name = variable; llvm::sys::Process::GetEnv(name))
      if (unsigned rank = 0;
          llvm::to_integer(llvm::sys::Process::GetEnv(name == "LOCAL_RANK" ? "RANK" : name).value_or(""), rank) &&
          rank > 0)
        return output + ".rank" + std::to_string(rank);
  return output;
}

} // namespace

llvm::Expected<int> record(const Options &options) {
  const llvm::ArrayRef<std::string> program = options.compilerFlags;
  const bool captures = options.captures;
  const std::string asked = options.output.empty() ? "launches.jsonl" : options.output;
  std::string output = outputOfRank(asked);
  // A long run must not end in finding that its result has nowhere to go.
  if (fs::is_directory(output) || !fs::can_write(llvm::sys::path::parent_path(canonicalPath(output))))
    return llvm::createStringError("cannot write " + output);
  if (llvm::Error error = requireGpu("record"))
    return error;
  llvm::SmallString<128> folder;
  if (const std::error_code error = fs::createUniqueDirectory("warplint-record", folder))
    return llvm::createStringError("cannot make a temporary folder: " + error.message());
  const llvm::scope_exit remover([&] { std::ignore = fs::remove_directories(folder); });
  const std::string library = canonicalPath(joinPath(folder, "recorder.so"));
  if (llvm::Error error = makeRecorder(library, options.toolkit))
    return error;
  setenv("CUDA_INJECTION64_PATH", library.c_str(), /*replace=*/1);
  setenv(recorder::kFolderVariable, canonicalPath(folder).c_str(), /*replace=*/1);
  llvm::Expected<std::string> draft = captures ? startCaptures(output) : std::string();
  if (!draft)
    return draft.takeError();
  const llvm::scope_exit draftRemover([&] { std::ignore = fs::remove_directories(*draft); });
  if (captures)
    setenv(recorder::kCapturesVariable, draft->c_str(), /*replace=*/1);
  llvm::Expected<int> status = runToItsEnd(program);
  if (!status)
    return status;
  std::vector<RecordedLaunch> launches = readJournals(folder);
  if (launches.empty()) {
    llvm::errs() << "warplint: the program launched no kernel, so " << output << " is not written\n";
    return status;
  }
  if (output != asked)
    llvm::errs() << "warplint: this rank has a file of its own; append it to " << asked << " to judge all ranks\n";
  if (llvm::is_contained({"mpirun", "mpiexec", "srun", "jsrun", "aprun", "torchrun"},
                         llvm::sys::path::filename(program.front())))
    llvm::errs()
        << "warplint: only the ranks on this machine are recorded; for all, let the launcher run `warplint record`\n";
  if (*status != 0 && fs::exists(output)) {
    llvm::errs() << "warplint: the program failed, so " << output << " is left as it was\n";
    output += ".failed";
  }
  if (llvm::Error error = captures ? keepCaptures(*draft, output, launches) : llvm::Error::success())
    return error;
  if (captures)
    llvm::errs() << "warplint: " << canonicalPath(output)
                 << ".captures holds the program's data; share it only as you would that\n";
  if (llvm::Error error = writeLaunches(launches, output, options))
    return error;
  const auto counts = llvm::map_range(launches, [](const RecordedLaunch &launch) { return launch.tally.count; });
  llvm::errs() << "warplint: recorded " << llvm::sum_of(counts)
               << (llvm::sum_of(counts) == 1 ? " launch, as " : " launches, as ") << launches.size()
               << (launches.size() == 1 ? " entry in " : " entries in ") << output << '\n';
  return status;
}

} // namespace warplint

#include "driver/commands/Record.h"

#include "checks/launch/Recording.h"
#include "driver/cache/Store.h"
#include "driver/commands/CaptureFolder.h"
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

/// Builds it with the toolkit's own compiler and CUPTI, or takes it from the cache.
llvm::Error makeRecorder(const std::string &library, const std::string &headers) {
  const llvm::StringRef toolkit = llvm::sys::path::parent_path(headers);
  llvm::Expected<std::string> nvcc = findNvcc(headers, "record");
  if (!nvcc)
    return nvcc.takeError();
  const std::string extras = joinPath(toolkit, "extras/CUPTI"),
                    cupti = fs::exists(joinPath(extras, "include/cupti.h")) ? extras : toolkit.str();
  if (!headers.empty() && !fs::exists(joinPath(cupti, "include/cupti.h")))
    return llvm::createStringError("the toolkit in " + toolkit +
                                   " has no CUPTI, which `record` needs; install its cupti package");
  std::string key = "recorder " + canonicalPath(*nvcc) + textOrNothing(joinPath(cupti, "include/cupti_version.h"));
  std::error_code unread;
  for (fs::directory_iterator file(resourcePath("recorder"), unread), end; file != end && !unread;
       file.increment(unread))
    key += textOrNothing(file->path());
  if (const std::optional<Entry> kept = loadEntry(key))
    return writeText(library, kept->contents);
  const std::string log = library + ".log", source = resourcePath("recorder/Recorder.cu"),
                    libraries = joinPath(cupti, fs::exists(joinPath(cupti, "lib64")) ? "lib64" : "lib"),
                    stubs = joinPath(libraries, "stubs"), includes = joinPath(cupti, "include");
  if (llvm::sys::ExecuteAndWait(*nvcc,
                                {"nvcc",    "-std=c++17", "-O2",    "-w",        "-shared",  "-Xcompiler", "-fPIC",
                                 "-cudart", "none",       "-x",     "c++",       source,     "-I",         includes,
                                 "-L",      libraries,    "-L",     stubs,       "-Xlinker", "-rpath",     "-Xlinker",
                                 libraries, "-lcupti",    "-lcuda", "-lpthread", "-o",       library},
                                std::nullopt, {"", log, log}) != 0)
    return llvm::createStringError("the recorder did not build; it needs CUDA 12.4 or later, with CUPTI:\n" +
                                   textOrNothing(log));
  if (isCacheUsable())
    storeEntry(key, textOrNothing(library));
  return llvm::Error::success();
}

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

/// One process's launches, with their tallies.
std::vector<RecordedLaunch> readJournal(const std::string &lines) {
  std::vector<RecordedLaunch> launches = Recording::parse(textOrNothing(lines), lines).launches;
  const auto file = llvm::MemoryBuffer::getFile(llvm::StringRef(lines).rsplit('.').first);
  for (RecordedLaunch &launch : launches) {
    recorder::Tally tally{};
    if (file && launch.line * sizeof(tally) <= (*file)->getBufferSize())
      std::memcpy(&tally, (*file)->getBufferStart() + (launch.line - 1) * sizeof(tally), sizeof(tally));
    const auto meanOf = [](uint64_t nanoseconds, uint64_t count) {
      return count == 0 ? std::nullopt
                        : std::optional(static_cast<double>(nanoseconds) / 1e3 / static_cast<double>(count));
    };
    launch.tally = {static_cast<int64_t>(tally.count), static_cast<int64_t>(tally.registers),
                    meanOf(tally.nanoseconds, tally.timed), meanOf(tally.idleNanoseconds, tally.idleCount)};
    launch.tally.localBytes = static_cast<int64_t>(tally.localBytes);
  }
  // A graph's node may never have run.
  std::erase_if(launches, [](const RecordedLaunch &launch) { return launch.tally.count == 0; });
  return launches;
}

/// Processes that do the same work, such as the ranks of one job, share their entries.
std::vector<RecordedLaunch> readJournals(llvm::StringRef folder) {
  std::map<std::tuple<std::string, Dim3, Dim3, int64_t, std::string>, std::vector<RecordedLaunch>> shapes;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; file != end && !error; file.increment(error))
    for (RecordedLaunch &launch : llvm::StringRef(file->path()).ends_with(".jsonl") ? readJournal(file->path())
                                                                                    : std::vector<RecordedLaunch>()) {
      std::vector<RecordedLaunch> &alike =
          shapes[{launch.kernel, launch.grid, launch.block, launch.shared, launch.gpu}];
      if (alike.size() < recorder::kMostOfAShape) {
        alike.push_back(std::move(launch));
        continue;
      }
      Tally &sum = alike.back().tally;
      sum.count += launch.tally.count;
      if (sum.microseconds && launch.tally.microseconds)
        *sum.microseconds += (*launch.tally.microseconds - *sum.microseconds) *
                             static_cast<double>(launch.tally.count) / static_cast<double>(sum.count);
    }
  std::vector<RecordedLaunch> launches;
  for (const std::vector<RecordedLaunch> &alike : llvm::make_second_range(shapes))
    llvm::append_range(launches, alike);
  return launches;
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

llvm::Error writeLaunches(llvm::MutableArrayRef<RecordedLaunch> launches, const std::string &output,
                          const Options &options) {
  const auto write = [&] { return writeText(output, llvm::join(llvm::map_range(launches, toLine), "")); };
  // The run is safe on disk before any source is read.
  if (llvm::Error error = write())
    return error;
  if (llvm::Error error = addSourceHashes(launches, canonicalPath(output), options))
    llvm::errs() << "warplint: the sources were not read: " << llvm::toString(std::move(error)) << '\n';
  if (llvm::all_of(launches, [](const RecordedLaunch &launch) { return launch.kernelHash.empty(); }))
    llvm::errs()
        << "warplint: no recorded kernel was found in the sources here, so the times will not bear on findings\n";
  return write();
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
  if (llvm::Error error = writeLaunches(launches, output, options))
    return error;
  const auto counts = llvm::map_range(launches, [](const RecordedLaunch &launch) { return launch.tally.count; });
  llvm::errs() << "warplint: recorded " << llvm::sum_of(counts)
               << (llvm::sum_of(counts) == 1 ? " launch, as " : " launches, as ") << launches.size()
               << (launches.size() == 1 ? " entry in " : " entries in ") << output << '\n';
  return status;
}

} // namespace warplint

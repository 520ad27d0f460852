#include "driver/commands/Recorder.h"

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

/// One process's launches, with their tallies.
static std::vector<RecordedLaunch> readJournal(const std::string &lines) {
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

} // namespace warplint

#include "driver/workspace/Workspace.h"

#include "driver/project/GpuCode.h"
#include "driver/project/Installation.h"
#include "driver/project/OtherLanguages.h"
#include "driver/project/Paths.h"
#include "driver/project/PythonStrings.h"
#include "driver/workspace/Device.h"
#include "validation/Capture.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace {

constexpr uint64_t kLargestFile = 32 << 20;

/// `stored` is where the file's text is.
llvm::Error checkSource(const std::string &file, const std::string &stored) {
  fs::file_status status;
  if (const std::error_code error = fs::status(stored, status))
    return llvm::errorCodeToError(error);
  if (!fs::is_regular_file(status) || kindOf(file) == FileKind::Other)
    return llvm::createStringError("it is not a CUDA, HIP, OpenCL, C++ or Python source file");
  if (status.getSize() > kLargestFile)
    return llvm::createStringError("it is larger than the limit of 32 MiB");
  if (!llvm::json::isUTF8(file))
    return llvm::createStringError("its path is not UTF-8");
  llvm::Expected<std::string> text = readText(stored);
  if (text && llvm::StringRef(*text).contains('\0'))
    return llvm::createStringError("it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8");
  return text.takeError();
}

/// Loads what is at `path` once.
template <typename T> llvm::Expected<const T &> cached(std::map<std::string, T> &cache, const std::string &path) {
  if (!cache.contains(path)) {
    llvm::Expected<T> loaded = path.empty() ? T{} : T::load(path);
    if (!loaded)
      return loaded.takeError();
    cache.emplace(path, std::move(*loaded));
  }
  return cache.at(path);
}

} // namespace

llvm::Error Workspace::collectFiles() {
  for (const std::string &given : options.paths.empty() ? std::vector<std::string>{"."} : options.paths) {
    const std::string path = canonicalPath(given);
    if (llvm::Error error = fs::is_directory(path) ? requestFolder(path) : request(path, /*isNamed=*/true))
      return error;
  }
  allShares = requested;
  // Neighbours in order tend to cost alike, so they are dealt out in turn.
  size_t index = 0;
  std::erase_if(requested, [&](const std::string &) { return index++ % options.shards + 1 != options.shard; });
  if (options.shard != 1) {
    failures.clear();
    unread.clear();
  }
  return llvm::Error::success();
}

llvm::Error Workspace::requestFolder(const std::string &folder) {
  const Listing listing = listFolder(folder);
  // A project's copy of CUTLASS is many times its own size, and not its to mend.
  std::string library = repositoryOf(joinPath(folder, "file")).cutlassNear(joinPath(folder, "file"));
  library = library != folder && isWithin(library, folder) ? library : "";
  for (const std::string &file : listing.sources)
    if (llvm::Error error =
            !library.empty() && isWithin(file, library) ? llvm::Error::success() : request(file, /*isNamed=*/false))
      return error;
  const auto isWanted = [&](const std::string &inner) {
    llvm::Expected<const Config &> config = configFor(inner);
    return !config ? (llvm::consumeError(config.takeError()), true) : !config->excluded.covers(joinPath(inner, "*"));
  };
  for (const std::string &file : listing.others) {
    llvm::Expected<const Config &> config = configFor(file);
    if (!config)
      return config.takeError();
    if (!config->excluded.covers(file) && (library.empty() || !isWithin(file, library)) && isSmallFile(file))
      if (const std::string text = textOrNothing(file); !llvm::StringRef(text).contains('\0'))
        llvm::append_range(unread, findOtherLanguages(file, text, /*isParsed=*/false));
  }
  for (const auto &[inner, error] : listing.unreadableFolders)
    if (isWanted(inner))
      failures.push_back({inner, "the folder cannot be read: " + error.message()});
  if (!library.empty() && isWanted(library))
    unread.push_back(
        {{library, 1, 1, 1}, "a copy of CUTLASS is read only as a library; name it to lint it, or exclude it"});
  for (const std::string &link : listing.linkedFolders) {
    const std::string target = canonicalPath(link);
    const auto leadsThere = [&](const std::string &given) { return isWithin(target, canonicalPath(given)); };
    if (isWanted(link) && !leadsThere(folder) && llvm::none_of(options.paths, leadsThere))
      unread.push_back({{link, 1, 1, 1}, "a link to a folder is not followed; name it to lint it, or exclude it"});
  }
  return llvm::Error::success();
}

llvm::Expected<bool> Workspace::isOfInterest(const std::string &file, bool isNamed) {
  llvm::Expected<const CompileDatabase &> database = databaseFor(file);
  if (!database)
    return database.takeError();
  const bool isHeader = kindOf(file) == FileKind::Header;
  if (isDeviceCode(kindOf(file)) || database->compiles(file) || kindOf(file) == FileKind::Other)
    return true;
  // What cannot be read is asked for, so that it fails by name. In UTF-16, ASCII letters are every other byte.
  std::optional<std::string> text =
      llvm::expectedToOptional(readText(options.overlays.contains(file) ? options.overlays.at(file) : file));
  if (!text)
    return isNamed || fs::exists(file);
  llvm::erase(*text, '\0');
  if (kindOf(file) == FileKind::Script)
    return llvm::StringRef(*text).contains("__global__") && llvm::StringRef(cudaInPython(*text)).contains("__global__");
  if (isNamed && (isHeader ? isPortable(*text) : repositoryOf(file).includesText(file, *text, mentionsGpu)))
    return true;
  return mayHoldKernel(*text) || ((isNamed || !isHeader) && includesGpuLibrary(*text)) ||
         repositoryOf(file).usesKernelMacro(file, *text) ||
         (isNamed && (holdsWord(*text, "__device__") || (isHeader && repositoryOf(file).includerOf(file))));
}

std::string Workspace::textOf(const std::string &file) const {
  return textOrNothing(options.overlays.contains(file) ? options.overlays.at(file) : file);
}

llvm::Error Workspace::request(const std::string &file, bool isNamed) {
  llvm::Expected<const Config &> config = configFor(file);
  if (!config)
    return config.takeError();
  if (config->excluded.covers(file))
    return llvm::Error::success();
  if (const std::string &launches = options.launches.empty() ? config->launches : options.launches; !launches.empty())
    if (llvm::Error error = recordingAt(launches).takeError())
      return error;
  llvm::Expected<bool> isWanted = isOfInterest(file, isNamed);
  if (uint64_t size = 0;
      isWanted && kindOf(file) != FileKind::Other && !fs::file_size(file, size) && size <= kLargestFile)
    llvm::append_range(unread, findOtherLanguages(file, textOf(file), *isWanted));
  if (!isWanted || !*isWanted) {
    if (isNamed)
      plainHeaders.insert(file);
    return isWanted.takeError();
  }
  if (llvm::Error error = checkSource(file, options.overlays.contains(file) ? options.overlays.at(file) : file))
    failures.push_back({file, llvm::toString(std::move(error))});
  else
    requested.insert(file);
  return llvm::Error::success();
}

llvm::Expected<const Config &> Workspace::configFor(const std::string &file) {
  return cached(configs, Config::locate(file));
}

llvm::Expected<const CompileDatabase &> Workspace::databaseFor(const std::string &file) {
  return cached(databases, options.database.empty() ? CompileDatabase::locate(file, repositoryRootOf(file))
                                                    : canonicalPath(options.database));
}

llvm::Expected<const Recording &> Workspace::recordingAt(const std::string &path) {
  if (const auto known = recordings.find(path); known != recordings.end())
    return known->second;
  if (uint64_t size = 0; !fs::file_size(path, size) && size > Recording::kMostBytes)
    return llvm::createStringError(path + ": larger than a launch file's limit of 64 MiB");
  llvm::Expected<std::string> text = readText(path);
  if (!text)
    return llvm::createStringError("cannot read the launch file " + llvm::toString(text.takeError()));
  if (llvm::StringRef(*text).contains('\0'))
    return llvm::createStringError(path + ": it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8");
  Recording recording = Recording::parse(withLineFeeds(*text), path);
  if (recording.launches.empty() && !recording.problems.empty() && !llvm::StringRef(*text).contains("\"kernel\""))
    return llvm::createStringError(path + ": it is not a launch file; `warplint record` writes one");
  for (const RecordedLaunch &launch : recording.launches)
    if (options.command == Options::Command::Validate && !launch.capture.empty())
      if (llvm::Error error =
              Capture::read(canonicalPath(launch.capture, llvm::sys::path::parent_path(path))).takeError())
        recording.problems.push_back({{path, launch.line},
                                      "this launch runs on generated data, since its capture cannot be used: " +
                                          llvm::toString(std::move(error))});
  return recordings[path] = std::move(recording);
}

Repository &Workspace::repositoryOf(const std::string &file) {
  const std::string root = repositoryRootOf(file);
  return repositories.try_emplace(root, root).first->second;
}

BuildFiles &Workspace::buildFilesOf(const std::string &file) {
  const std::string root = repositoryRootOf(file);
  return builds.try_emplace(root, root, repositoryOf(file)).first->second;
}

bool Workspace::isOfWholeProgram(const std::string &file) {
  llvm::Expected<const CompileDatabase &> database = databaseFor(file);
  return !llvm::errorToBool(database.takeError()) &&
         (definesFunction(textOf(file), "main") ||
          ((database->compiles(file) || buildFilesOf(file).compiles(file)) && repositoryOf(file).holdsProgram()));
}

llvm::Expected<bool> Workspace::isUnit(const std::string &file) {
  llvm::Expected<const CompileDatabase &> database = databaseFor(file);
  if (!database)
    return database.takeError();
  const FileKind kind = kindOf(file);
  const bool mayBeIncluded =
      kind == FileKind::CudaSource || (kind == FileKind::Source && mayHoldForeignKernel(textOf(file)));
  return database->compiles(file) ||
         (mayBeIncluded ? !repositoryOf(file).includerOf(file) : kind == FileKind::Source || kind == FileKind::Script);
}

Dialect Workspace::dialectOf(const std::string &file) {
  const std::string text = textOf(file);
  const Dialect own = languageOf(file, text);
  const auto isCuda = [](llvm::StringRef code) {
    return code.contains("__global__") || llvm::is_contained(includedNames(code), "cuda_runtime.h");
  };
  const bool isCxx = kindOf(file) == FileKind::Source || kindOf(file) == FileKind::Header;
  return own == Dialect::Cuda && isCxx && !isCuda(text) && repositoryOf(file).includesText(file, text, isPortable)
             ? Dialect::Portable
             : own;
}

llvm::Expected<Job> Workspace::jobFor(const std::string &file) {
  llvm::Expected<const Config &> config = configFor(file);
  if (!config)
    return config.takeError();
  llvm::Expected<const CompileDatabase &> database = databaseFor(file);
  if (!database)
    return database.takeError();

  Job job{.file = file,
          .repository = repositoryRootOf(file),
          .config = Config::locate(file),
          .toolkit = options.toolkit,
          .flagsAreExact = database->compiles(file),
          .block = options.block,
          .plansValidation = options.command == Options::Command::Validate || options.command == Options::Command::Tune,
          .tracedKernels = options.command == Options::Command::Trace ? options.kernel : "",
          .tracesAllWarps = options.command == Options::Command::Trace && options.verbose,
          .recording = options.launches.empty() ? config->launches : options.launches,
          .onlyMatchesLaunches = options.command == Options::Command::Record,
          .timesKernels = options.command != Options::Command::Lint,
          .wantsHovers = options.wantsHovers,
          .owned = {file},
          .overlays = options.overlays,
          .language = dialectOf(file),
          .shortcuts = options.shortcuts,
          .isThorough = options.isThorough,
          .allowsUnsafeEdits = options.command == Options::Command::Tune && options.allowsUnsafeFixes,
          .editSearch = options.editSearch()};

  static const Recording kNoRecording;
  std::optional<Architecture> built;
  const auto add = [&](llvm::Expected<CompilerFlags> flags) {
    if (flags) {
      llvm::append_range(job.flags, flags->arguments);
      built = flags->architecture ? flags->architecture : built;
      job.olderStandard = flags->olderStandard.empty() ? job.olderStandard : flags->olderStandard;
      job.language = flags->isHip && job.language == Dialect::Cuda ? Dialect::Hip : job.language;
    }
    return flags.takeError();
  };
  llvm::Error error = add(job.language == Dialect::OpenCl || kindOf(file) == FileKind::Script ? CompilerFlags{}
                          : database->empty() ? buildFilesOf(file).flagsFor(file)
                                              : database->flagsFor(file));
  error = llvm::joinErrors(std::move(error), add(translateFlags(config->flags, config->directory)));
  error = llvm::joinErrors(std::move(error), add(translateFlags(options.compilerFlags, canonicalPath("."))));
  if (error)
    return error;
  llvm::append_range(job.flags, includeFlagsOfEnvironment());
  job.commandLine = buildFilesOf(file).commandLineFor(file);
  // Any other file with a target region is found out by its first parse.
  job.readsOpenMp =
      job.language == Dialect::Portable && repositoryOf(file).includesText(file, textOf(file), holdsOpenMpTarget);
  if (kindOf(file) == FileKind::Script)
    llvm::append_range(job.flags, flagsOfPython(textOf(file)));
  if (const std::string cutlass = job.flagsAreExact ? "" : repositoryOf(file).cutlassNear(file); !cutlass.empty())
    llvm::append_values(job.flags, "-I", joinPath(cutlass, "include"), "-I", joinPath(cutlass, "tools/util/include"));
  llvm::Expected<const Recording &> recording =
      job.recording.empty() ? llvm::Expected<const Recording &>(kNoRecording) : recordingAt(job.recording);
  if (!recording)
    return recording.takeError();
  const auto [target, gpu] = chooseDevice(options, *config, *recording, built);
  job.gpu = gpu;
  job.hasAmdTarget = options.hasAmdTarget;
  job.isTargetAssumed = !target || !llvm::any_of(target->name, llvm::isDigit);
  job.target = target ? target->name : defaultTarget().name.str();
  return job;
}

} // namespace warplint

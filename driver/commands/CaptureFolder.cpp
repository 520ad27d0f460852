#include "driver/commands/CaptureFolder.h"

#include "driver/project/Paths.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace warplint {
namespace {

namespace fs = llvm::sys::fs;

constexpr llvm::StringLiteral kIgnoreAll = "# Memory that `warplint record` captured.\n*\n";

std::string folderFor(const std::string &launchFile) { return canonicalPath(launchFile) + ".captures"; }

} // namespace

llvm::Expected<std::string> startCaptures(const std::string &launchFile) {
  const std::string folder = folderFor(launchFile);
  if (fs::exists(folder) && textOrNothing(joinPath(folder, ".gitignore")) != kIgnoreAll)
    return llvm::createStringError(folder + " is in the way of the captures");
  llvm::SmallString<256> draft;
  if (const std::error_code error = fs::createUniqueDirectory(folder, draft))
    return llvm::createFileError(folder, error);
  std::ignore = fs::setPermissions(draft, fs::owner_all);
  if (llvm::Error error = writeText(joinPath(draft, ".gitignore"), kIgnoreAll))
    return error;
  return std::string(draft);
}

llvm::Error keepCaptures(const std::string &draft, const std::string &launchFile,
                         llvm::MutableArrayRef<RecordedLaunch> launches) {
  const std::string folder = folderFor(launchFile);
  std::ignore = fs::remove_directories(folder);
  if (const std::error_code error = fs::rename(draft, folder))
    return llvm::createFileError(folder, error);
  std::set<std::string> problems;
  for (RecordedLaunch &launch : launches)
    if (!launch.capture.empty())
      launch.capture = joinPath(llvm::sys::path::filename(folder), launch.capture);
    else if (!launch.captureProblem.empty())
      problems.insert("`" + llvm::demangle(launch.kernel) + "` was not captured: " + launch.captureProblem);
  for (const std::string &problem : problems)
    llvm::errs() << "warplint: a launch of " << problem << '\n';
  return llvm::Error::success();
}

} // namespace warplint

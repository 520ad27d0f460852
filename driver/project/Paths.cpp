#include "driver/project/Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory) {
  llvm::SmallString<256> absolute(paths::is_absolute(path) || directory.empty() ? path.str()
                                                                                : joinPath(directory, path));
  if (llvm::SmallString<256> real; !fs::real_path(absolute, real))
    return real.str().str();
  std::ignore = fs::make_absolute(absolute);
  paths::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

std::string joinPath(llvm::StringRef directory, const llvm::Twine &name) {
  llvm::SmallString<256> path(directory);
  paths::append(path, name);
  return path.str().str();
}

bool isWithin(llvm::StringRef path, llvm::StringRef directory) {
  return path.consume_front(directory.rtrim('/')) && (path.empty() || path.front() == '/');
}

std::string relativePath(llvm::StringRef path, llvm::StringRef directory) {
  return (path != directory && isWithin(path, directory) ? path.substr(directory.rtrim('/').size() + 1) : path).str();
}

void sortByNearness(llvm::MutableArrayRef<std::string> candidates, llvm::StringRef origin) {
  std::vector<std::tuple<size_t, size_t, size_t, std::string>> ranked;
  ranked.reserve(candidates.size());
  for (std::string &candidate : candidates) {
    const llvm::StringRef path = candidate;
    const auto common = static_cast<size_t>(std::ranges::mismatch(path, origin).in1 - path.begin());
    const size_t shared = path.take_front(common).count('/'), depth = path.count('/');
    ranked.emplace_back(SIZE_MAX - shared, depth, SIZE_MAX - common, std::move(candidate));
  }
  llvm::sort(ranked);
  for (const auto [candidate, own] : llvm::zip(candidates, ranked))
    candidate = std::move(std::get<std::string>(own));
}

std::string findUpward(llvm::StringRef directory, llvm::StringRef name) {
  while (!directory.empty() && !fs::exists(joinPath(directory, name)))
    directory = paths::parent_path(directory);
  return directory.str();
}

llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> readBytes(const llvm::Twine &path) {
  // As volatile it is read and not mapped, which is quicker for one pass.
  return llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true, /*IsVolatile=*/true);
}

llvm::Expected<std::string> readText(const llvm::Twine &path) {
  const auto buffer = readBytes(path);
  if (!buffer)
    return llvm::createFileError(path, buffer.getError());
  llvm::StringRef text = (*buffer)->getBuffer();
  text.consume_front(kByteOrderMark);
  return text.str();
}

llvm::Error writeText(llvm::StringRef path, const llvm::Twine &text, unsigned mode) {
  if (const llvm::ErrorOr<fs::perms> kept = fs::getPermissions(path))
    mode = *kept;
  // Unlike `writeToOutput`, this does not put a file in place that a full disk has cut short.
  llvm::Expected<fs::TempFile> draft = fs::TempFile::create(path + ".%%%%%%.part", mode);
  if (!draft)
    return llvm::createFileError(path, draft.takeError());
  llvm::raw_fd_ostream out(draft->FD, /*shouldClose=*/false);
  (out << text).flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error ? llvm::joinErrors(llvm::createFileError(path, error), draft->discard()) : draft->keep(path);
}

std::error_code overwriteText(llvm::StringRef path, llvm::StringRef text) {
  int file = -1;
  if (const std::error_code error = fs::openFileForWrite(path, file, fs::CD_OpenExisting))
    return error;
  llvm::raw_fd_ostream out(file, /*shouldClose=*/true);
  (out << text).flush();
  const std::error_code error = out.has_error() ? out.error() : fs::resize_file(file, text.size());
  out.clear_error();
  return error;
}

std::string withLineFeeds(std::string text) {
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1))
    if (text[at + 1] != '\n')
      text[at] = '\n';
  return text;
}

std::string textOrNothing(const llvm::Twine &path) { return llvm::expectedToOptional(readText(path)).value_or(""); }

} // namespace warplint

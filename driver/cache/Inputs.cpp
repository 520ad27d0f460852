#include "driver/cache/Inputs.h"

#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "driver/project/Spelling.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

constexpr size_t kAlignment = 16;

bool isInstalled(llvm::StringRef path) {
  static const std::array<std::string, 5> prefixes{"/usr/include/", "/usr/lib", "/usr/bin/", "/usr/local/cuda",
                                                   resourcePath("")};
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return path.starts_with(prefix); });
}

/// Whether a missing file cannot appear without changing its folder's stamp, which is a time for an installed one.
bool isVouchedFor(llvm::StringRef missing, const Stamps &stamps) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(missing);
  return isInstalled(folder) && stamps.contains(folder.str());
}

/// Takes the block off the front of `text`.
Stamps unpackStamps(llvm::StringRef &text) {
  Stamps stamps;
  llvm::StringRef rest = text;
  while (!rest.empty() && rest.front() != '\0') {
    const auto [path, after] = rest.split('\0');
    stamps.emplace_hint(stamps.end(), path, after.split('\0').first);
    rest = after.split('\0').second;
  }
  text = text.substr(llvm::alignTo(text.size() - rest.size() + 1, kAlignment));
  return stamps;
}

/// A file as Clang is to read it.
class SourceFile : public llvm::vfs::File {
public:
  SourceFile(std::unique_ptr<File> file, std::string path) : file(std::move(file)), path(std::move(path)) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return file->status(); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name, int64_t size, bool needsNul,
                                                               bool isVolatile) override {
    auto buffer = file->getBuffer(name, size, needsNul, isVolatile);
    if (const std::optional<std::string> text = buffer ? respell(path, (*buffer)->getBuffer()) : std::nullopt)
      return llvm::MemoryBuffer::getMemBufferCopy(*text, name);
    return buffer;
  }
  std::error_code close() override { return file->close(); }

private:
  std::unique_ptr<File> file;
  const std::string path;
};

} // namespace

llvm::IntrusiveRefCntPtr<Inputs> Inputs::partOf(Inputs &whole) {
  auto part = llvm::makeIntrusiveRefCnt<Inputs>(whole.overlays, &whole.getUnderlyingFS());
  part->whole = &whole;
  return part;
}

std::string Inputs::storedAt(const std::string &path) const {
  const llvm::StringRef name = llvm::sys::path::filename(path);
  const auto hasName = [&](const auto &overlay) { return llvm::sys::path::filename(overlay.first) == name; };
  // Resolving the paths of a thousand system headers would be most of the work.
  if (overlays.empty() || (isInstalled(path) && llvm::none_of(overlays, hasName)))
    return path;
  const auto found = overlays.find(canonicalPath(path));
  return found == overlays.end() ? path : found->second;
}

const std::string &Inputs::stamp(const std::string &path) {
  const auto [entry, isNew] = stamps.try_emplace(path);
  if (!isNew)
    return entry->second;
  if (whole)
    return entry->second = whole->stamp(path);
  const std::string stored = storedAt(path);
  const llvm::ErrorOr<llvm::vfs::Status> found = ProxyFileSystem::status(stored);
  if (found && isInstalled(stored))
    entry->second = std::to_string(found->getSize()) + " " +
                    std::to_string(found->getLastModificationTime().time_since_epoch().count());
  else if (found)
    entry->second = found->isRegularFile() ? std::to_string(llvm::xxh3_64bits(textOrNothing(stored))) + " " +
                                                 std::to_string(found->getSize())
                                           : "other";
  return entry->second;
}

bool Inputs::areUnchanged(const Stamps &earlier) {
  return llvm::all_of(earlier, [&](const auto &entry) { return stamp(entry.first) == entry.second; });
}

Stamps Inputs::stampsBut(llvm::StringRef file) const {
  Stamps others = stamps;
  std::erase_if(others, [&](const auto &stamp) {
    return llvm::sys::path::filename(stamp.first) == llvm::sys::path::filename(file) &&
           canonicalPath(stamp.first) == file;
  });
  return others;
}

llvm::ErrorOr<llvm::vfs::Status> Inputs::status(const llvm::Twine &path) {
  if (stamp(path.str()).empty())
    return std::make_error_code(std::errc::no_such_file_or_directory);
  const llvm::ErrorOr<llvm::vfs::Status> found = ProxyFileSystem::status(storedAt(path.str()));
  return found ? llvm::vfs::Status::copyWithNewName(*found, path) : found;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> Inputs::openFileForRead(const llvm::Twine &path) {
  if (stamp(path.str()).empty())
    return std::make_error_code(std::errc::no_such_file_or_directory);
  const std::string stored = storedAt(path.str());
  auto file = llvm::vfs::File::getWithPath(ProxyFileSystem::openFileForRead(stored), path);
  if (file && !isInstalled(stored))
    return std::make_unique<SourceFile>(std::move(*file), path.str());
  return file;
}

llvm::vfs::directory_iterator Inputs::dir_begin(const llvm::Twine &path, std::error_code &error) {
  stamp(path.str());
  return ProxyFileSystem::dir_begin(path, error);
}

std::string packStamps(const Stamps &stamps) {
  std::string text;
  for (const auto &[path, stamp] : stamps)
    if (!path.empty() && !(stamp.empty() && isVouchedFor(path, stamps)))
      text.append(path).append(1, '\0').append(stamp).append(1, '\0');
  text.resize(llvm::alignTo(text.size() + 1, kAlignment));
  return text;
}

std::optional<Entry> loadFresh(llvm::StringRef key, Inputs &inputs) {
  std::optional<Entry> entry = loadEntry(key);
  return entry && inputs.areUnchanged(unpackStamps(entry->contents)) ? std::move(entry) : std::nullopt;
}

} // namespace warplint

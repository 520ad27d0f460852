#include "driver/cache/Store.h"

#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "validation/Bundle.h"

#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace {

constexpr uint64_t kMostBytes = 1 << 30;
constexpr size_t kChecksumLength = 16;

std::string folder() {
  llvm::SmallString<128> path;
  // With neither variable LLVM asks the name service, whose modules a static program cannot load.
  return (std::getenv("HOME") || std::getenv("XDG_CACHE_HOME")) && llvm::sys::path::cache_directory(path)
             ? joinPath(path, "warplint")
             : "";
}

std::string pathOf(llvm::StringRef key) {
  static const std::string build = [] {
    fs::file_status program;
    std::ignore = fs::status(programPath(), program);
    return llvm::formatv("{0} {1} {2}\n", programPath(), program.getSize(),
                         program.getLastModificationTime().time_since_epoch().count())
        .str();
  }();
  // LLVM prunes only files with this prefix.
  return joinPath(folder(), "llvmcache-" + hashOf(build + key.str()));
}

std::string checksumOf(llvm::StringRef contents) { return llvm::formatv("{0:x-16}", llvm::xxh3_64bits(contents)); }

} // namespace

llvm::StringRef Entry::checksum() const { return file->getBuffer().take_front(kChecksumLength); }

bool isCacheUsable() {
  return !folder().empty() && !fs::create_directories(folder(), true, fs::owner_all) && fs::can_write(folder());
}

std::optional<Entry> loadEntry(llvm::StringRef key) {
  auto file = llvm::MemoryBuffer::getFile(pathOf(key));
  if (!file)
    return std::nullopt;
  const llvm::StringRef text = (*file)->getBuffer(), contents = text.substr(kChecksumLength);
  return text.starts_with(checksumOf(contents)) ? std::optional(Entry{std::move(*file), contents}) : std::nullopt;
}

void storeEntry(llvm::StringRef key, llvm::StringRef contents) {
  llvm::consumeError(writeText(pathOf(key), llvm::Twine(checksumOf(contents)) + contents));
}

void trimCache() { llvm::pruneCache(folder(), {.Interval = std::chrono::seconds(0), .MaxSizeBytes = kMostBytes}); }

} // namespace warplint

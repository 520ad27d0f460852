#include "driver/editor/Drafts.h"

#include "driver/cache/Store.h"
#include "driver/commands/Lint.h"
#include "driver/project/Paths.h"

#include <llvm/Support/FileSystem.h>

#include <sys/mman.h>
#include <unistd.h>

namespace warplint {
namespace {

bool overwrite(int file, llvm::StringRef text) {
  const auto size = static_cast<ssize_t>(text.size());
  return ftruncate(file, size) == 0 && pwrite(file, text.data(), size, 0) == size;
}

} // namespace

void Drafts::keepOnly(llvm::ArrayRef<Document> open) {
  const auto closesIfGone = [&](const auto &copy) {
    return llvm::none_of(open, [&](const Document &document) { return document.path == copy.first; }) &&
           close(copy.second) == 0;
  };
  std::erase_if(copies, closesIfGone);
}

llvm::Expected<Summary> Drafts::lint(const Document &document, llvm::ArrayRef<Document> open, bool isBeingEdited,
                                     Options options) {
  for (const Document &other : open) {
    if (!copies.contains(other.path)) {
      if (llvm::sys::fs::exists(other.path) && textOrNothing(other.path) == other.text)
        continue;
      const int copy = memfd_create("draft", MFD_CLOEXEC);
      if (copy < 0)
        return llvm::createFileError(other.path, llvm::errnoAsErrorCode());
      copies[other.path] = copy;
    }
    if (!overwrite(copies[other.path], other.text))
      return llvm::createFileError(other.path, llvm::errnoAsErrorCode());
    options.overlays[other.path] = llvm::formatv("/proc/{0}/fd/{1}", getpid(), copies[other.path]);
  }
  options.paths = {document.path};
  options.wantsHovers = true;
  options.workers = &workers;
  llvm::Expected<Summary> summary = warplint::lint(options);
  if (!isBeingEdited && options.shortcuts.useCache())
    trimCache();
  return summary;
}

} // namespace warplint

#include "driver/editor/Drafts.h"

#include "driver/Lint.h"
#include "driver/cache/Store.h"
#include "driver/project/Paths.h"

#include <llvm/Support/FileSystem.h>

#include <sys/mman.h>
#include <unistd.h>

namespace warplint {
namespace {

/// A stopped parse cannot have its file change size, so blanks fill the last line up to a round size.
std::string padded(std::string text) {
  constexpr size_t kBlock = 8192;
  text.insert(llvm::StringRef(text).rtrim("\r\n").size(), kBlock - text.size() % kBlock, ' ');
  return text;
}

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
  if (std::erase_if(copies, closesIfGone) > 0)
    residents.dismissIdle();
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
    if (!overwrite(copies[other.path], padded(other.text)))
      return llvm::createFileError(other.path, llvm::errnoAsErrorCode());
    options.overlays[other.path] = llvm::formatv("/proc/{0}/fd/{1}", getpid(), copies[other.path]);
  }
  options.paths = {document.path};
  options.wantsHovers = true;
  const bool staysResident = isBeingEdited && copies.contains(document.path);
  Residents &workers = staysResident ? residents : passing;
  workers.resume();
  options.runJob = [&](const Job &job) { return workers.run(job, staysResident ? document.path : ""); };
  llvm::Expected<Summary> summary = warplint::lint(options);
  workers.dismissIdle();
  if (!staysResident && options.usesCache)
    trimCache();
  return summary;
}

} // namespace warplint

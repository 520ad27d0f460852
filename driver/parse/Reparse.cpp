#include "driver/parse/Reparse.h"

#include "driver/parse/Parser.h"

namespace warplint {

void reparse(Job job, llvm::ArrayRef<Edit> edits, llvm::function_ref<void(ParsedUnit &)> use) {
  job.isTrial = true;
  const auto copies = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  std::map<std::string, std::string> overlays = job.overlays;
  for (const Edit &edit : edits) {
    const std::string &file = edit.place.file, copy = "/warplint-edited" + file;
    if (copies->exists(copy))
      continue;
    const auto stored = llvm::MemoryBuffer::getFile(overlays.contains(file) ? overlays.at(file) : file);
    const std::optional<std::string> text =
        stored ? llvm::expectedToOptional(applyEdits(file, (*stored)->getBuffer(), edits)) : std::nullopt;
    if (!text)
      return;
    copies->addFile(copy, 0, llvm::MemoryBuffer::getMemBufferCopy(*text));
    overlays[file] = copy;
  }
  const auto disk = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  disk->pushOverlay(copies);
  const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(overlays, disk);
  llvm::consumeError(parse(job, *inputs, use));
}

} // namespace warplint

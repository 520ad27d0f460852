#include "driver/frontend/LibraryHeaders.h"

#include "driver/job/Command.h"

namespace warplint {
using namespace clang;

LibraryHeaders::LibraryHeaders(const Job &job) : otherFolders(unknownSystemFoldersOf(job)) {}

bool LibraryHeaders::holds(FileEntryRef file, SrcMgr::CharacteristicKind kind) const {
  return SrcMgr::isSystem(kind) &&
         llvm::none_of(otherFolders, [&](StringRef folder) { return file.getName().starts_with(folder); });
}

void LibraryHeaders::follow(const SourceManager &sources, FileID file, PPCallbacks::LexedFileChangeReason reason,
                            SrcMgr::CharacteristicKind kind) {
  if (reason == PPCallbacks::LexedFileChangeReason::ExitFile)
    depth -= isInside() ? 1 : 0;
  else if (const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
           isInside() || (entry && holds(*entry, kind)))
    ++depth;
}

} // namespace warplint

// Lints files as they stand in the editor.
#pragma once

#include "driver/editor/Document.h"
#include "driver/unit/Worker.h"

namespace warplint {

class Drafts {
public:
  /// `isBeingEdited` says that another version is likely to follow soon, so the cache is not trimmed now.
  llvm::Expected<Summary> lint(const Document &document, llvm::ArrayRef<Document> open, bool isBeingEdited,
                               Options options);
  /// From any thread: makes every `lint` end soon, with a result of no use, until `resume`.
  void cancel() { workers.cancel(); }
  void resume() { workers.resume(); }
  /// Lets go of what was kept for files that have been closed.
  void keepOnly(llvm::ArrayRef<Document> open);

private:
  /// For each file that has differed from the disk, a file in memory. Clang knows a file by its inode, so they last.
  std::map<std::string, int> copies;
  Workers workers;
};

} // namespace warplint

// The cache's folder: entries that are whole or absent, whatever happens to the disk or to their writer.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <optional>

namespace warplint {

struct Entry {
  llvm::StringRef checksum() const;
  std::unique_ptr<llvm::MemoryBuffer> file;
  /// Aligned to 16 bytes.
  llvm::StringRef contents;
};

/// Makes the folder, and says whether entries can be written there.
bool isCacheUsable();

/// Keys are private to one build of warplint.
std::optional<Entry> loadEntry(llvm::StringRef key);
/// A failure only costs time later, so it is not reported.
void storeEntry(llvm::StringRef key, llvm::StringRef contents);

/// Removes the least recently used entries until the cache is within its bound.
void trimCache();

} // namespace warplint

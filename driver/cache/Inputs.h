// What a parse read and what it looked for in vain: all that can make its result stale.
#pragma once

#include "driver/cache/Store.h"
#include "driver/job/Job.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace warplint {

/// By path: a hash of the contents, the size and time of what a package installed, or nothing for a missing file.
using Stamps = std::map<std::string, std::string>;

/// The disk, with some files read in place of others. It stamps each path before it first answers for it.
class Inputs : public llvm::vfs::ProxyFileSystem {
public:
  explicit Inputs(std::map<std::string, std::string> overlays,
                  llvm::IntrusiveRefCntPtr<FileSystem> disk = llvm::vfs::getRealFileSystem())
      : ProxyFileSystem(std::move(disk)), overlays(std::move(overlays)) {}

  /// For a part of the work, whose own stamps are wanted apart. It takes them from `whole`.
  static llvm::IntrusiveRefCntPtr<Inputs> partOf(Inputs &whole);

  bool areUnchanged(const Stamps &earlier);
  Stamps stampsBut(llvm::StringRef file) const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &path, std::error_code &error) override;

  Stamps stamps;
  /// The headers that were looked for in the repository.
  std::vector<Lookup> lookups;

private:
  std::string storedAt(const std::string &path) const;
  const std::string &stamp(const std::string &path);

  const std::map<std::string, std::string> overlays;
  Inputs *whole = nullptr;
};

/// A block of text, which is quicker to read than JSON. It leaves out what the other stamps imply.
std::string packStamps(const Stamps &stamps);
/// An entry that starts with such a block, if all those stamps hold. Its contents are what follows, aligned as before.
std::optional<Entry> loadFresh(llvm::StringRef key, Inputs &inputs);

} // namespace warplint

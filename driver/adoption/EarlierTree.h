// The sources as an earlier commit had them, for `--since`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Error.h>

#include <map>
#include <set>

namespace warplint {

class EarlierTree {
public:
  EarlierTree() = default;
  EarlierTree(const EarlierTree &) = delete;
  ~EarlierTree();

  /// Gives overlays that turn the checkouts around `paths`, with their submodules, back into the commit where
  /// `reference` and HEAD part. They last as long as this object.
  llvm::Expected<std::map<std::string, std::string>> checkOut(const std::string &reference,
                                                              llvm::ArrayRef<std::string> paths);

private:
  /// Notes what a repository and its submodules held at a commit.
  llvm::Error readTree(const std::string &root, const std::string &commit);
  /// Gives the file that holds git's output.
  llvm::Expected<std::string> git(const std::string &root, std::vector<llvm::StringRef> arguments);

  std::map<std::string, std::string> overlays;
  /// The files that the commit had, by today's paths.
  std::set<std::string> stored;
  llvm::SmallString<128> folder;
  unsigned files = 0;
};

} // namespace warplint

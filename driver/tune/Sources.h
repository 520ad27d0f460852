// The user's files while edits are tried in them.
//
// Guarantees: unless the edits are kept, each file gets its old text back. Until then that is in a backup beside it.
#pragma once

#include "checks/finding/Fix.h"

#include <map>
#include <set>

namespace warplint {

class Sources {
public:
  Sources() = default;
  Sources(const Sources &) = delete;
  ~Sources();

  /// Notes a file's text as it was analysed.
  llvm::Error add(const std::string &file);
  /// Whether the edits can all be made together.
  bool accept(llvm::ArrayRef<Edit> edits) const;
  /// Makes the files what the edits make of their first text. `units` get a new time, since many builds do not know
  /// which headers a unit includes.
  llvm::Error write(llvm::ArrayRef<Edit> edits, const std::set<std::string> &units);
  bool areEdited() const;
  void keep() { isKept = true; }

private:
  struct File {
    std::string original, written, backup;
  };

  std::map<std::string, File> files;
  std::set<std::string> touched;
  bool isKept = false;
};

} // namespace warplint

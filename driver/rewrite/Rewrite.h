// Fixes, gathered in memory and then written all at once or not at all.
#pragma once

#include "checks/finding/Finding.h"

#include <llvm/Support/FileUtilities.h>

#include <map>
#include <set>

namespace warplint {

/// The fixes that can be applied together, the most costly finding's first. Each was tried alone, so no two of them
/// bear on one kernel.
struct FixRound {
  FixRound(llvm::ArrayRef<Finding> findings, bool allowsUnsafe, bool sparesReadOnly = false);

  std::vector<Edit> edits;
  /// The fingerprints of the findings that the edits cure.
  std::set<std::string> cured;
  /// Those that wait for `--unsafe-fixes`, and those that wait for a later round.
  size_t unsafeLeft = 0, waiting = 0;
  std::set<std::string> readOnly;
};

/// By its mode, which binds root too, or by who asks. Its backup needs the folder.
bool isReadOnly(const std::string &file);
/// One that a killed run has left may be the only good copy, so it keeps its name.
std::string backupPathOf(const std::string &file);

class Rewrite {
public:
  /// The edits are to the text as earlier ones have left it.
  llvm::Error add(llvm::ArrayRef<Edit> edits);
  /// One with the same texts, to try further edits on.
  Rewrite branch() const;
  /// Temporary files with the new texts, by the path that each stands in for. They last as long as this does.
  llvm::Expected<std::map<std::string, std::string>> overlays();
  /// Each file keeps its links, its owner and its mode. Changes none if one has changed since it was read, or cannot be
  /// written.
  llvm::Error apply() const;
  void print(llvm::raw_ostream &out) const;

private:
  struct Change {
    std::string before, after;
  };
  std::map<std::string, Change> changes;
  std::vector<std::unique_ptr<llvm::FileRemover>> drafts;
};

} // namespace warplint

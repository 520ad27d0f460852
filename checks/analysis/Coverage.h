// Whether a kernel's runs, under all its launches and instances, came to its loops and understood its addresses.
//
// Code that a known value turns off is not the kernel's work, and leaves no gap. Code that an assumed one does may be.
#pragma once

#include "checks/warp/explore/Explorer.h"

namespace warplint {

class Reached {
public:
  void add(const clang::FunctionDecl &kernel, const Exploration &exploration);
  /// What was missed first; empty if nothing was.
  std::string gap() const;

private:
  /// The message for each piece of source that some run missed, and the pieces that some run did not.
  struct Pieces {
    void note(clang::SourceLocation piece, bool isDone, llvm::function_ref<std::string()> describe);
    std::optional<std::string> firstMissed() const;

    std::map<clang::SourceLocation, std::string> missed;
    llvm::DenseSet<clang::SourceLocation> done;
  };

  Pieces loops, addresses;
  bool hasAccess = false, spellsAccess = false;
};

} // namespace warplint

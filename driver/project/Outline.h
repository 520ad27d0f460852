// Which functions a C++ file defines, and which names each of them uses. It goes by the text, so code that another
// build would compile counts.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <set>
#include <string>

namespace warplint {

struct Outline {
  explicit Outline(const std::string &text);

  struct Name {
    /// The free functions whose bodies hold it.
    std::set<std::string> users;
    /// The names under which pybind11 gives it to Python.
    std::set<std::string> bindings;
    /// In a macro, a class, a string or an initialiser.
    bool isUsedElsewhere = false;
    bool isDeclared = false, isDefined = false, isStatic = false, hasCLinkage = false;
  };
  llvm::StringMap<Name> names;
  /// All that the file gives to Python.
  std::set<std::string> bindings;
  /// What its macros paste onto other words.
  std::set<std::string> pasted;
};

} // namespace warplint

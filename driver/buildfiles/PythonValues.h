// The values of the plain expressions in a build script: strings, numbers, paths and lists of them.
#pragma once

#include "driver/buildfiles/Words.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <optional>

namespace warplint {

struct PythonToken {
  bool is(llvm::StringRef word) const { return !isString && text == word; }

  /// Of a string, its contents.
  llvm::StringRef text;
  bool isString = false, isFormatted = false;
  /// Set where it starts a logical line.
  std::optional<size_t> indent;
};
using PythonTokens = llvm::ArrayRef<PythonToken>;

/// `code` has no comments.
std::vector<PythonToken> pythonTokensOf(llvm::StringRef code);

/// A dictionary is the value of its key `nvcc`, which is all that a build takes from one.
struct PythonValue {
  std::string text{kOpenPart};
  bool isNumber = false, isList = false;
  std::vector<PythonValue> items;
};

class PythonScope {
public:
  explicit PythonScope(llvm::StringRef script) { variables["__file__"] = {script.str()}; }

  /// Follows an assignment, `append` or `extend`; any other statement is passed over.
  void run(PythonTokens statement);
  /// Takes a call's arguments and its closing bracket off `rest`. One that has no keyword has an empty name.
  std::vector<std::pair<llvm::StringRef, PythonValue>> argumentsOf(PythonTokens &rest);

private:
  /// Takes an expression off `rest`, up to a comma, a colon or a closing bracket.
  PythonValue expression(PythonTokens &rest);
  PythonValue product(PythonTokens &rest);
  PythonValue operand(PythonTokens &rest);
  PythonValue named(PythonTokens &rest);
  std::string textOf(const PythonToken &string) const;

  llvm::StringMap<PythonValue> variables;
  unsigned depth = 0;
};

} // namespace warplint

// A translation unit as the analysis gets it.
#pragma once

#include "checks/ast/ParseErrors.h"

namespace clang {
class Sema;
} // namespace clang

namespace warplint {

struct MissingHeader {
  std::string name;
  /// From the `#` to the end of the name.
  clang::SourceRange directive;
  /// The header of warplint's that was read in its place; empty if none.
  std::string standIn;
};

struct ParsedUnit {
  clang::ASTContext &ast;
  /// It can still instantiate templates, which adds to the AST and perhaps to the errors.
  clang::Sema &sema;
  ParseErrors &errors;
  /// In the user's code.
  std::vector<MissingHeader> missingHeaders;
  /// What conditional directives left out, each from its directive on.
  std::vector<clang::SourceRange> disabled;
  std::vector<clang::FileID> userFiles;
  /// The folders in which the repository turned out to hold headers that no flag leads to.
  std::vector<std::string> foundFolders;
  /// What the project's script runs the program with, from its name on; empty if none does.
  std::vector<std::string> commandLine;
  /// How long Clang has worked since the parse, on instances and on the trials of fixes.
  double laterSeconds = 0;
};

} // namespace warplint

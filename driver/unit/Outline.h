// Which lines of a unit's main file bear on a kernel.
//
// Guarantees: if those lines are the same in two versions, and so are the kernel's launches and all other files, its
// analysis is the same, provided that it calls no function that `leavesOut`.
#pragma once

#include <clang/AST/ASTContext.h>

namespace warplint {

class Outline {
public:
  explicit Outline(const clang::ASTContext &ast);

  /// Never the comments between declarations, nor variables that nothing uses. With a kernel, nor the bodies of host
  /// functions and of other kernels.
  std::vector<unsigned> linesFor(const clang::FunctionDecl *kernel) const;
  bool leavesOut(const clang::FunctionDecl &function) const;

  llvm::StringRef textOf(unsigned line) const { return lines[line - 1].text; }
  unsigned offsetOf(unsigned line) const { return textOf(line).begin() - textOf(1).begin(); }

private:
  struct Line {
    llvm::StringRef text;
    bool matters;
    /// Of the function whose body it is in, if no kernel but itself can depend on that.
    clang::SourceLocation owner;
    bool isInDeclaration = false;
  };

  void read(const clang::DeclContext &scope);
  /// Empty unless both ends are in the main file.
  llvm::MutableArrayRef<Line> linesOf(clang::SourceRange range);

  const clang::SourceManager &sources;
  std::vector<Line> lines;
  llvm::DenseSet<clang::SourceLocation> owners;
};

} // namespace warplint

// A kernel that a step writes ahead of a host function, to take the place of some launches.
//
// The kernels that it stands for are left as they are. It has a copy of each as a lambda, so their text keeps its names
// and its returns.
#pragma once

#include "checks/transform/HostDraft.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {

class NewKernel {
public:
  NewKernel(HostDraft &draft, llvm::StringRef words);

  /// Adds a parameter that the launch gives `code`, unless there is one of that type. Gives its number.
  size_t parameterFor(const std::string &code, clang::QualType type, llvm::StringRef hint,
                      const clang::FunctionDecl &user);
  const std::string &nameOf(size_t parameter) const { return parameters[parameter].name; }
  /// The parameter, a pointer, becomes a variable for one of its elements.
  void makeVariable(size_t parameter) { parameters[parameter].isVariable = true; }

  /// The mentions of one element, by the kernel's parameter that leads to it.
  using Elements = std::map<unsigned, std::vector<const clang::Expr *>>;
  /// The name of the kernel's copy, which takes each of `elements` by reference.
  std::string copyOf(const clang::FunctionDecl &kernel, const Elements &elements = {});

  /// Writes the kernel, with `work` after the copies, and has `launch` start it.
  void finish(const std::string &comment, const Lines &work, const clang::CUDAKernelCallExpr &launch);

private:
  struct Parameter {
    std::string code, name;
    clang::QualType type;
    /// The function whose words for the type are taken.
    const clang::FunctionDecl *user;
    bool isVariable = false;
  };

  std::string unusedName(llvm::StringRef plain);
  void requireSameMeaning(const clang::FunctionDecl &kernel) const;

  HostDraft &draft;
  /// What it goes ahead of: the function, or its class.
  const clang::Decl &follower;
  std::string name;
  std::vector<Parameter> parameters;
  std::map<std::pair<const clang::FunctionDecl *, Elements>, std::string> copies;
  Lines definitions;
  llvm::StringSet<> names;
};

} // namespace warplint

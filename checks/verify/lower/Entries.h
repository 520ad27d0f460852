// The functions of a unit that `compare` pairs, each as a program.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/target/Target.h"
#include "checks/verify/code/Program.h"

namespace warplint::verify {

struct Entry {
  const clang::FunctionDecl *function;
  Program program;
  /// Of the program's routines, but for the host's.
  std::vector<const clang::FunctionDecl *> kernels;
  /// All that it may call, kernels included.
  llvm::DenseSet<const clang::FunctionDecl *> reached;
  /// Whether it starts work on the GPU itself, and not only through other entries.
  bool launches = true;
};

/// Its launch is left to each run, with the integers that an edit has added to its parameters. It has its body.
Program lowerKernel(const clang::FunctionDecl &kernel, const ParseErrors &errors, const Target &target,
                    size_t addedParameters = 0);

/// The host functions that launch kernels or call cuBLAS, those that call them, and the kernels that none of them
/// reaches. A template that nothing instantiates is given plausible arguments.
std::vector<Entry> lowerEntries(ParsedUnit &unit, const Target &target);

} // namespace warplint::verify

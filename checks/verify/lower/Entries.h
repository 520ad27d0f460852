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

Device deviceOf(const Target &target);

/// A host function, or a kernel, whose launch is then left to each run.
Entry lowerEntry(const clang::FunctionDecl &function, ParsedUnit &unit, const Device &device);

/// The host functions that launch kernels or call cuBLAS, those that call them, and the kernels that none of them
/// reaches. A template that nothing instantiates is given plausible arguments.
std::vector<Entry> lowerEntries(ParsedUnit &unit, const Device &device);

} // namespace warplint::verify

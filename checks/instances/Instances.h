// Instances of kernel templates, made as the analysis asks for them.
#pragma once
#include "checks/ast/ParsedUnit.h"
#include "checks/finding/Gap.h"

namespace warplint {

/// A kernel template's instances for made-up arguments, or why there are none.
struct GuessedInstances {
  std::vector<const clang::FunctionDecl *> instances;
  Gap failure;
};

/// Gives it its body, if it has none yet.
void defineInstance(const clang::FunctionDecl &instance, ParsedUnit &unit);

/// Instantiates a kernel template that nothing else does, with a few sets of plausible arguments.
GuessedInstances guessInstances(const clang::FunctionDecl &pattern, ParsedUnit &unit);

/// The instance with arguments such as `float`, `4u` and `(Mode)2`; null if one is of a kind that cannot be looked up.
const clang::FunctionDecl *nameInstance(const clang::FunctionDecl &pattern, llvm::ArrayRef<std::string> arguments,
                                        ParsedUnit &unit);

} // namespace warplint

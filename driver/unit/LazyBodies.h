// Spares the parse the function bodies of system headers that no kernel or launch reaches.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace warplint {

/// A system header's template keeps its body as tokens until it is instantiated. The host functions of the standard
/// library and of PyTorch get none. Nor, until the analysis asks, do a kernel's instances: a dispatch may name
/// hundreds. `delaysUsers` treats the templates of the user's headers as the system's. A kernel with one of
/// `skippedKernels` as its text gets no body either.
std::unique_ptr<clang::ASTConsumer> withLazyBodies(clang::CompilerInstance &compiler,
                                                   std::unique_ptr<clang::ASTConsumer> consumer, bool delaysUsers,
                                                   llvm::ArrayRef<std::string> skippedKernels = {});

/// Parses the bodies that were put off in the user's headers, so that their own errors are known.
void parseUsersTemplates(clang::Sema &sema);

} // namespace warplint

// Spares the parse the function bodies that no kernel or launch reaches.
#pragma once

#include "driver/job/Job.h"

#include <clang/Frontend/CompilerInstance.h>

namespace warplint {

/// With `Shortcut::LibraryBodies`, a library's template keeps its body as tokens until it is instantiated, and the host
/// functions of the standard library and of PyTorch get none. With `Shortcut::LazyInstances`, a kernel's instance gets
/// none until the analysis asks, since a dispatch may name hundreds.
std::unique_ptr<clang::ASTConsumer> withLazyBodies(clang::CompilerInstance &compiler, const Job &job,
                                                   std::unique_ptr<clang::ASTConsumer> consumer);

} // namespace warplint

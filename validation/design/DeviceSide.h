// Leaves out of an experiment's sources what its kernel does not need. Host code is never run there, and it is what
// needs a build's macros, libraries and toolkit version.
#pragma once

#include "checks/ast/ParseErrors.h"
#include "checks/finding/Experiment.h"

namespace warplint {

/// Sets the experiment's `blanks` and `reference`. `missing` are the directives whose headers were not found.
void isolateKernel(const clang::FunctionDecl &kernel, const ParseErrors &errors,
                   llvm::ArrayRef<clang::SourceRange> missing, Experiment &experiment);

} // namespace warplint

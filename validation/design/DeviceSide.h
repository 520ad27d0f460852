// Leaves out of an experiment's sources what its kernel does not need. Host code is never run there, and it is what
// needs a build's macros, libraries and toolkit version.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/finding/Experiment.h"

namespace warplint {

/// Sets the experiment's `blanks`, `standIns` and `reference`.
void isolateKernel(const clang::FunctionDecl &kernel, const ParsedUnit &unit, Experiment &experiment);

} // namespace warplint

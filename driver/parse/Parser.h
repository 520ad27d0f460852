// Parses one file's device side, reading on past errors and missing headers.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "driver/cache/Inputs.h"
#include "driver/job/Job.h"

namespace warplint {

/// Calls `use` while the AST is alive, and adds to `inputs` what was read. Fails if Clang could not read the file at
/// all.
llvm::Error parse(const Job &job, Inputs &inputs, llvm::function_ref<void(ParsedUnit &)> use);

} // namespace warplint

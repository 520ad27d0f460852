// Parses a unit again with a fix's edits, which the files on disk do not get.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "driver/job/Job.h"

namespace warplint {

void reparse(Job job, llvm::ArrayRef<Edit> edits, llvm::function_ref<void(ParsedUnit &)> use);

} // namespace warplint

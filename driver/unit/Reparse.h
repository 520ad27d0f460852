// Parses a unit again with a fix's edits, which the files on disk do not get.
#pragma once

#include "checks/core/Check.h"
#include "driver/unit/Job.h"

namespace warplint {

void reparse(Job job, llvm::ArrayRef<Edit> edits, llvm::function_ref<void(const EditedUnit &)> use);

} // namespace warplint

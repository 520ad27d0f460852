#pragma once

#include "checks/target/Architecture.h"
#include "driver/job/Job.h"

namespace warplint {

/// A Clang command line that reads the job's file, which comes last, against warplint's headers.
std::vector<std::string> commandFor(const Job &job);
/// Where nothing names the target, it has every instruction of its GPU.
Architecture architectureOf(const Job &job);
/// Whether the flags lead to PyTorch's own headers.
bool hasPyTorch(const Job &job);

/// Those of the flags' folders of system headers that hold no library that warplint knows, each with a final slash.
std::vector<std::string> unknownSystemFoldersOf(const Job &job);

} // namespace warplint

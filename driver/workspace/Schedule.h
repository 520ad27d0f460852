// Decides which translation units to analyse, in rounds: what one round finds may call for another.
#pragma once

#include "driver/workspace/Workspace.h"

namespace warplint {

struct FinishedJob {
  Job job;
  JobResult result;
};

/// Analyses the requested files: sources, then headers that no source read, then kernels that wait for an owner or
/// for a launch in another file. The order of the results does not depend on the number of threads.
llvm::Expected<std::vector<FinishedJob>> analyseWorkspace(Workspace &workspace);

} // namespace warplint

// Names the GPU code in a unit that the model does not read, so that it does not pass as clean.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "driver/job/Job.h"
#include "driver/recovery/Directives.h"

namespace warplint {

/// The kernels of SYCL, OpenMP, OpenACC, Kokkos and RAJA, and the functions that Thrust and CUB are given to run.
std::vector<KernelResult> findForeignKernels(const ParsedUnit &unit, llvm::ArrayRef<std::string> owned, Macros &wanted);

/// What may hide a kernel, or change one: missing and undecodable headers, undefined macros, an older standard.
std::vector<Remark> findUnreadCode(const ParsedUnit &unit, const Job &job);
/// The headers that were not found and may hold kernels, each with its name as the message.
std::vector<Remark> findMissingLibraries(const ParsedUnit &unit, const Job &job, bool hasKernels);

} // namespace warplint

#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// The two sides of `tensor-core-layout`.
std::vector<Diagnosis> checkInstructionLayout(const KernelView &view);
std::vector<HostDiagnosis> checkLibraryLayout(const HostView &view);

std::vector<HostDiagnosis> checkTensorCorePrecision(const HostView &view);
std::vector<Diagnosis> checkTensorCoreUnused(const KernelView &view);

} // namespace warplint

// The device lambdas and function objects in host code, and which of them a kernel of the unit runs.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/finding/Finding.h"

namespace warplint {

/// Each by the place of its `[` or of its call operator. One unit may run what another only holds.
struct DeviceFunctors {
  std::vector<Place> run, others;
};

/// `kernels` are the unit's, with their instances.
DeviceFunctors findDeviceFunctors(const ParsedUnit &unit, llvm::ArrayRef<const clang::FunctionDecl *> kernels);

} // namespace warplint

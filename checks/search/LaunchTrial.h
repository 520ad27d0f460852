// Reads the launches that a fix has edited, as any launch is read.
//
// Guarantees: each that passes is as it was, or changed as the plan says, and is one that a GPU accepts if the
// original was.
#pragma once

#include "checks/search/EditedKernels.h"
#include "checks/transform/Draft.h"

namespace warplint {

std::optional<Refusal> tryLaunches(const clang::FunctionDecl &kernel, const Plan &plan,
                                   const Surroundings &surroundings, const EditedKernels &edited);

} // namespace warplint

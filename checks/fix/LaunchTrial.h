// Reads the launches that a fix has edited, as any launch is read.
//
// Guarantees: each that passes is as it was, or changed as the proposal says, and is one that a GPU accepts if the
// original was.
#pragma once

#include "checks/fix/EditedKernels.h"
#include "checks/fix/Objection.h"

namespace warplint {

std::optional<Objection> tryLaunches(const clang::FunctionDecl &kernel, const Proposal &proposal,
                                     const Surroundings &surroundings, const EditedKernels &edited);

} // namespace warplint
